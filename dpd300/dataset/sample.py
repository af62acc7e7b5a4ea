"""The built-in sample: 40 triplets composed from the photos that ship with the package."""

from functools import partial
from pathlib import Path
from random import Random

from dpd300.dataset.categories import Label
from dpd300.dataset.release import Release
from dpd300.io.archives import open_files
from dpd300.io.images import decode_image, read_stored_size
from dpd300.manifest import SAMPLE_PHOTOS_DIRECTORY
from dpd300.protocol import CATEGORIES
from dpd300.synthesis.compositing import compose_triplet
from dpd300.synthesis.cutouts import read_cutouts
from dpd300.synthesis.placement import Placement, find_placement
from dpd300.triplet import Triplet

# The masked fraction of each scene. Each of the first three mask bins gets at least ten scenes, enough for an FID.
_MASK_FRACTIONS = (
    *(0.025 + 0.006 * step for step in range(11)),
    *(0.115 + 0.007 * step for step in range(11)),
    *(0.215 + 0.007 * step for step in range(10)),
    *(0.315 + 0.017 * step for step in range(5)),
    *(0.420 + 0.020 * step for step in range(3)),
)
# Coprime with the number of scenes, so that consecutive ids have different mask sizes.
_FRACTION_STRIDE = 17


def make_sample_release() -> Release:
    """Return the labelled sample, with ids from 1 to 40. Placements are seeded, so every call gives the same pixels."""
    with open_files(SAMPLE_PHOTOS_DIRECTORY / "intruders") as files:
        cutouts = read_cutouts(files, "The sample")
    release = Release({})
    for index, scene_path in enumerate(sorted(SAMPLE_PHOTOS_DIRECTORY.glob("scenes/*.jpg"))):
        category = CATEGORIES[index % len(CATEGORIES)]
        scene_size = read_stored_size(scene_path.read_bytes())
        mask_fraction = _MASK_FRACTIONS[index * _FRACTION_STRIDE % len(_MASK_FRACTIONS)]
        placement = find_placement(cutouts, category, scene_size, mask_fraction, Random(index))
        assert placement is not None
        release.triplets[str(index + 1)] = partial(_make_triplet, scene_path, placement)
        release.labels[str(index + 1)] = Label(placement.cutout.category)
    return release


def _make_triplet(scene_path: Path, placement: Placement) -> Triplet:
    return compose_triplet(decode_image(scene_path.read_bytes()), placement)
