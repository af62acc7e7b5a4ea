"""Generating a release from an organiser's own scenes and cut-outs."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from dpd300.errors import BenchmarkError
from dpd300.io.archives import InputFile, open_files
from dpd300.io.csv_export import encode_csv
from dpd300.io.images import ImageError, Mask, RgbImage, decode_image, encode_png, format_size, get_size, stretch_image
from dpd300.protocol import CATEGORIES, MASK_BINS
from dpd300.runtime.devices import limit_blas_threads
from dpd300.runtime.parallel import ASSUMED_PIXEL_COUNT, get_worker_count, map_in_parallel
from dpd300.synthesis.compositing import compose_triplet
from dpd300.synthesis.cutouts import Cutout, read_cutouts
from dpd300.synthesis.duplicate_detection import SceneSignature, compute_signature, find_duplicates
from dpd300.synthesis.placement import MASK_FRACTION_TOLERANCE, find_placement
from dpd300.text import format_bullet_list, format_count
from dpd300.triplet import MAX_TRIPLETS, RELEASE_DIRECTORIES
from dpd300.workspace import StrPath

MIN_SCENE_SIDE = 64
_MIN_MASK_FRACTION, _MAX_MASK_FRACTION = 0.01, 0.55
# A mask is fitted on a thumbnail, and must stay in its bin at full resolution.
_BIN_MARGIN = MASK_FRACTION_TOLERANCE + 0.008


@dataclass(frozen=True)
class SynthReport:
    """The result of `synth`."""

    triplets: int
    """The number of triplets written."""
    skipped: list[str]
    """For each scene that is unreadable, too small or a duplicate, its path and the reason."""


def synth(
    scenes: StrPath,
    intruders: StrPath,
    out: StrPath,
    *,
    count: int | None = None,
    seed: int = 0,
    max_side: int | None = None,
) -> SynthReport:
    """Composite cut-outs into scenes, and write the triplets with `categories.csv` as a release for `build`.

    Each scene is used at most once. Mask sizes cycle through the five bins, and the categories alternate.

    Args:
        scenes: A directory or zip of at most 20,000 images, which become the ground truth. An image that is
            unreadable, has a side under 64 pixels or duplicates an earlier one is skipped.
        intruders: A directory or zip of cut-outs with a transparent background, under `human/` and `non-human/`.
        out: The directory to create, which must be absent or empty. Only its owner can read it.
        count: The number of triplets, from 1 to the number of usable scenes. None uses all of them.
        seed: Seeds the choice of scenes, cut-outs and placements. Equal arguments give identical files.
        max_side: Larger scenes are downscaled to this long side, of 64 pixels or more. None keeps their size.

    Returns:
        The number of triplets written, and the reason for each skipped scene.

    Raises:
        BenchmarkError: An argument is out of range, `out` is not empty, a cut-out is invalid, too few scenes are
            usable, or no cut-out fits a scene. No part of the release is left in `out`.
    """
    output_directory = Path(out)
    if output_directory.exists() and any(output_directory.iterdir()):
        raise BenchmarkError(f"{output_directory} is not empty; pass a new directory as --out")
    if count is not None and count < 1:
        raise BenchmarkError(f"--count must be >= 1, got {count}")
    if max_side is not None and max_side < MIN_SCENE_SIDE:
        raise BenchmarkError(f"--max-side must be >= {MIN_SCENE_SIDE}, got {max_side}")
    with open_files(Path(scenes)) as scene_files, open_files(Path(intruders)) as cutout_files:
        cutouts = read_cutouts(cutout_files, str(intruders))
        usable_scenes, skip_reasons = _filter_scenes([file for file in scene_files if file.is_image], str(scenes))
        if len(usable_scenes) < (count or 1):
            message = (
                f"{scenes} has {format_count(len(usable_scenes), 'usable scene')}, expected at least {count or 1}. "
                "Each scene is used once, or one triplet's photo would reveal another's ground truth. "
                "Add scenes, or lower --count."
            )
            raise BenchmarkError(format_bullet_list(message, skip_reasons))
        rng = Random(seed)
        selected_scenes = sorted(usable_scenes, key=lambda _: rng.random())[:count]
        output_directory.parent.mkdir(parents=True, exist_ok=True)
        # A temporary directory has mode 0o700, which protects the ground truth, and the rename is atomic.
        with tempfile.TemporaryDirectory(dir=output_directory.parent, prefix=".partial-") as temporary_directory:
            _write_release(Path(temporary_directory), selected_scenes, cutouts, seed, max_side)
            Path(temporary_directory).replace(output_directory)
    return SynthReport(len(selected_scenes), skip_reasons)


def _filter_scenes(files: Sequence[InputFile], source_name: str) -> tuple[list[InputFile], list[str]]:
    """Return the readable, distinct scenes among `files`, and the reason for skipping each other one."""
    if len(files) > MAX_TRIPLETS:
        raise BenchmarkError(f"{source_name} has {len(files):,} images, and the limit is {MAX_TRIPLETS:,}.")
    worker_count = get_worker_count(ASSUMED_PIXEL_COUNT)
    results = list(map_in_parallel(_try_compute_signature, files, stage="Reading scenes", workers=worker_count))
    readable_files = [file for file, result in zip(files, results, strict=True) if isinstance(result, SceneSignature)]
    signatures = [result for result in results if isinstance(result, SceneSignature)]
    with limit_blas_threads():
        duplicates = find_duplicates(signatures) if signatures else {}
    skip_reasons = [result for result in results if isinstance(result, str)]
    skip_reasons += [
        f"{readable_files[index].path} shows the same scene as {readable_files[original_index].path}"
        for index, original_index in duplicates.items()
    ]
    return [file for index, file in enumerate(readable_files) if index not in duplicates], skip_reasons


def _try_compute_signature(file: InputFile) -> SceneSignature | str:
    """Return the signature of the scene in `file`, or the reason for skipping it."""
    try:
        scene = decode_image(file.read())
    except ImageError as error:
        return f"{file.path} {error}"
    if min(get_size(scene)) < MIN_SCENE_SIDE:
        return f"{file.path} is {format_size(get_size(scene))}, with a side under {MIN_SCENE_SIDE} pixels"
    return compute_signature(scene)


def _write_release(
    directory: Path, scene_files: list[InputFile], cutouts: list[Cutout], seed: int, max_side: int | None
) -> None:
    def write_triplet(index: int) -> tuple[int, str, str, str]:
        """Return the triplet's row of `categories.csv`."""
        scene_file, rng = scene_files[index], Random(f"{seed}/{index}")
        scene = _limit_long_side(decode_image(scene_file.read()), max_side)
        mask_fraction = _sample_mask_fraction(index, rng)
        placement = find_placement(cutouts, CATEGORIES[index % len(CATEGORIES)], get_size(scene), mask_fraction, rng)
        if placement is None:
            raise BenchmarkError(
                f"No cut-out can cover {mask_fraction:.0%} of {scene_file.path} with its truncated edges on the "
                "scene's border; add a cut-out that is not truncated"
            )
        triplet = compose_triplet(scene, placement)
        # Ids are numbers, because a scene's file name could lead a participant to the ground truth.
        triplet_id = index + 1
        arrays: tuple[RgbImage | Mask, ...] = triplet.photo, triplet.mask, triplet.ground_truth
        for subdirectory, pixels in zip(RELEASE_DIRECTORIES, arrays, strict=True):
            # Compressing the RGB images would take a third of the run time, and `build` re-encodes them.
            png = encode_png(pixels, compressed=pixels is triplet.mask)
            (directory / subdirectory / f"{triplet_id}.png").write_bytes(png)
        return triplet_id, placement.cutout.category, str(scene_file.path), str(placement.cutout.file.path)

    for subdirectory in RELEASE_DIRECTORIES:
        (directory / subdirectory).mkdir()
    worker_count = get_worker_count(ASSUMED_PIXEL_COUNT)
    rows = map_in_parallel(write_triplet, range(len(scene_files)), stage="Composing", workers=worker_count)
    (directory / "categories.csv").write_bytes(encode_csv([("id", "category", "scene", "intruder"), *rows]))


def _sample_mask_fraction(triplet_index: int, rng: Random) -> float:
    """Draw uniformly from one of `MASK_BINS`, which `triplet_index` cycles through."""
    min_percent, max_percent = list(MASK_BINS.values())[triplet_index % len(MASK_BINS)]
    min_fraction = max(min_percent / 100, _MIN_MASK_FRACTION) + _BIN_MARGIN
    max_fraction = min(max_percent / 100, _MAX_MASK_FRACTION) - _BIN_MARGIN
    return min_fraction + rng.random() * (max_fraction - min_fraction)


def _limit_long_side(scene: RgbImage, max_side: int | None) -> RgbImage:
    width, height = get_size(scene)
    scale = min(1, max_side / max(width, height)) if max_side else 1
    return stretch_image(scene, (max(1, round(width * scale)), max(1, round(height * scale))))
