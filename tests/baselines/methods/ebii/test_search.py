import numpy as np
import pytest

from baselines.methods.ebii.canvas import create_canvas
from baselines.methods.ebii.search import find_best_source
from baselines.methods.ebii.source_region import build_source_region
from tests.baselines.methods.ebii.helpers import IMAGES, MASK, find_source_centers, search_brute_force


@pytest.mark.parametrize("image_name", IMAGES)
@pytest.mark.parametrize("search_radius", [3, 20, 100])
def test_best_source_matches_brute_force(image_name, search_radius):
    canvas = create_canvas(IMAGES[image_name], MASK)
    source_region = build_source_region(canvas, search_radius)
    source_centers = find_source_centers(MASK)
    for target_index in np.flatnonzero(canvas.hole)[::3]:
        window_center = np.reshape(divmod(source_region.nearest_source_indices[target_index], canvas.width), (2, 1, 1))
        in_window = abs(np.indices(source_centers.shape) - window_center).max(axis=0) <= search_radius
        expected = search_brute_force(canvas, source_centers & in_window, target_index)
        assert find_best_source(canvas, source_region, target_index) == expected
