import numpy as np
import pytest

from baselines.methods.ebii.canvas import create_canvas
from baselines.methods.ebii.source_region import build_source_region
from tests.baselines.methods.ebii.helpers import MASK, NOISE_IMAGE, find_source_centers


def test_nearest_source_is_within_five_percent_of_the_minimum_euclidean_distance():
    canvas = create_canvas(NOISE_IMAGE, MASK)
    nearest_source_indices = build_source_region(canvas, 3).nearest_source_indices
    source_coordinates = np.argwhere(find_source_centers(MASK))
    for target_index in np.flatnonzero(canvas.hole):
        target = np.array(divmod(target_index, canvas.width))
        distance = np.linalg.norm(target - divmod(nearest_source_indices[target_index], canvas.width))
        assert distance == pytest.approx(np.linalg.norm(source_coordinates - target, axis=1).min(), rel=0.05)


@pytest.mark.parametrize(("height", "expected_radius"), [(9, 4), (7, 3), (2, 0)])
def test_patch_radius_is_the_largest_that_has_a_source_patch(height, expected_radius):
    canvas = create_canvas(NOISE_IMAGE[:height], MASK[:height])
    assert build_source_region(canvas, 3).patch_radius == expected_radius
