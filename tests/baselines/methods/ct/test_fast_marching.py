import cv2
import numpy as np

from baselines.methods.ct.fast_marching import compute_fill_order

ROWS, COLUMNS = np.mgrid[:61, :70]
DISC_HOLE = np.hypot(ROWS - 30, COLUMNS - 33) < 25


def test_fill_order_contains_each_hole_pixel_once():
    np.testing.assert_array_equal(np.sort(compute_fill_order(DISC_HOLE, ~DISC_HOLE)), np.flatnonzero(DISC_HOLE))


def test_fill_order_follows_the_euclidean_distance_within_one_pixel():
    distances = cv2.distanceTransform(DISC_HOLE.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    ordered_distances = distances.ravel()[compute_fill_order(DISC_HOLE, ~DISC_HOLE)]
    assert (np.maximum.accumulate(ordered_distances) - ordered_distances).max() < 1


def test_fill_order_omits_a_component_with_no_known_neighbor():
    hole, known = np.zeros((2, 3, 7), bool)
    hole[1, [1, 2, 5]] = known[1, 0] = True
    assert compute_fill_order(hole, known).tolist() == [8, 9]
