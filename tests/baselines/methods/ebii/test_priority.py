import cv2
import numpy as np
import pytest

from baselines.methods.ebii.canvas import create_canvas
from baselines.methods.ebii.priority import NOT_ON_FRONT, compute_priority
from tests.baselines.methods.ebii.helpers import IMAGES, MASK, as_grid, get_patch_slices


def compute_gradient_term(gradients, normal):
    """Criminisi's data term from (2, 3, pixels) `gradients` and the fill front's unit `normal`."""
    gradient_x, gradient_y = gradients[:, 0, (gradients[:, 0] ** 2).sum(axis=0).argmax()]
    return 0.05 + abs(normal @ (-gradient_y, gradient_x)) / 255


def compute_tensor_term(gradients):
    """Le Meur's data term from (2, 3, pixels) `gradients`."""
    tensor = np.einsum("icp,jcp->ij", gradients, gradients) / gradients.shape[-1]
    min_eigenvalue, max_eigenvalue = np.linalg.eigvalsh(tensor)
    return 0.01 + 0.99 * np.exp(-8 / (max_eigenvalue - min_eigenvalue) ** 2)


@pytest.mark.parametrize("use_tensor", [False, True], ids=["gradient", "tensor"])
def test_priorities_match_the_published_formulas(use_tensor):
    # The contrast is low, so that the tensor term does not saturate.
    canvas = create_canvas(100 + IMAGES["smooth"] // 16, MASK)
    known, hole = as_grid(canvas, canvas.known).view(np.uint8), as_grid(canvas, canvas.hole).view(np.uint8)
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    gradients = np.stack(np.gradient(as_grid(canvas, canvas.colors).astype(float), axis=(2, 1)))
    has_gradient, fill_front = cv2.erode(known, cross) > 0, (cv2.dilate(known, cross) & hole) > 0
    normals = np.stack([cv2.Sobel(hole, cv2.CV_64F, *orders) for orders in ((1, 0), (0, 1))], axis=-1)
    expected = np.full(hole.shape, NOT_ON_FRONT)
    for row, column in np.argwhere(fill_front):
        patch = get_patch_slices(row, column)
        patch_gradients = gradients[patch][..., has_gradient[patch]]
        normal = normals[row, column] / (np.linalg.norm(normals[row, column]) or 1)
        data_term = (
            compute_tensor_term(patch_gradients) if use_tensor else compute_gradient_term(patch_gradients, normal)
        )
        expected[row, column] = known[patch].mean() * data_term
    actual = [compute_priority(canvas, pixel_index, use_tensor) for pixel_index in range(hole.size)]
    np.testing.assert_allclose(actual, expected.ravel(), rtol=1e-9)
