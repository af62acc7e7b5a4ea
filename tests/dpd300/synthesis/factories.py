"""Scenes and geometric cut-outs."""

from random import Random

from PIL import Image, ImageDraw

from dpd300.io.archives import open_files
from dpd300.manifest import SAMPLE_PHOTOS_DIRECTORY
from dpd300.synthesis.compositing import compose_triplet
from dpd300.synthesis.cutouts import read_cutouts
from dpd300.synthesis.placement import find_placement
from tests.helpers.files import encode_with_pillow, make_texture, write_files

SCENE_PATHS = sorted((SAMPLE_PHOTOS_DIRECTORY / "scenes").iterdir())
INTRUDER_DIRECTORY = SAMPLE_PHOTOS_DIRECTORY / "intruders"


def write_scenes(directory, scene_count, extra_files=frozendict()):
    """Write the first `scene_count` sample scenes, and `extra_files`, into `directory`."""
    return write_files(
        directory, {path.name: path.read_bytes() for path in SCENE_PATHS[:scene_count]} | {**extra_files}
    )


def make_cutout(directory, box, *, alpha=255, is_ellipse=False, color=None):
    """Return a rectangle or ellipse that fills `box` in a 200×200 file. It is textured unless it has a `color`."""
    image = Image.fromarray(make_texture(1, 200, 200)) if color is None else Image.new("RGB", (200, 200), color)
    alpha_channel = Image.new("L", image.size)
    draw = ImageDraw.Draw(alpha_channel)
    (draw.ellipse if is_ellipse else draw.rectangle)(box, alpha)
    image.putalpha(alpha_channel)
    with open_files(write_files(directory, {"Non_Human/shape.png": encode_with_pillow(image)})) as files:
        (cutout,) = read_cutouts(files, "shapes")
    return cutout


def make_triplet(scene, cutout, seed=0):
    """Composite `cutout` into `scene`, with a mask over 15% of it."""
    return compose_triplet(scene, find_placement([cutout], "human", scene.shape[1::-1], 0.15, Random(seed)))


def find_changed_pixels(triplet):
    return (triplet.photo != triplet.ground_truth).any(axis=2)
