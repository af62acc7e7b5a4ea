"""Inputs for the `patchmatch` tests."""

import numpy as np

from baselines.methods.patchmatch.field import create_field, find_source_patches


def make_noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, dtype=np.uint8)


def make_hole(shape, *regions):
    hole = np.zeros(shape[:2], bool)
    for region in regions:
        hole[region] = True
    return hole


def zero_hole(image, hole):
    return image * ~hole[..., None]


def make_origin_field(hole, stride):
    """A field in which every target is matched to the patch at (0, 0)."""
    field = create_field(find_source_patches(hole), stride)
    field.offsets[:] = -field.targets
    return field
