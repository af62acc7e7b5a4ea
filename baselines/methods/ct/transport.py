"""The entry point and the main loop of coherence transport."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from baselines.methods.ct.canvas import COLOR_PLANE, Canvas, add_known_pixel, create_canvas
from baselines.methods.ct.fast_marching import compute_fill_order
from baselines.methods.ct.stencils import Stencil, make_gaussian_weights, make_inverse_distance_weights, make_stencil
from baselines.methods.ct.structure_tensor import compute_structure_tensor
from baselines.methods.ct.weighted_mean import compute_weighted_mean
from dpd300.errors import BenchmarkError
from dpd300.io.images import Mask, RgbImage
from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import VECTOR_WIDTH

# The standard deviation of the structure tensor's window, as a multiple of `smoothing`.
_TENSOR_SIGMA_RATIO = 1.5
# The lower bound on the support with `straighten`. It keeps the tensor defined where every gradient has low support.
_STRAIGHTEN_MIN_SUPPORT = 0.5


def inpaint(
    image: RgbImage,
    mask: Mask,
    *,
    radius: int = 5,
    smoothing: float = 2,
    sharpness: float = 25,
    straighten: bool = True,
) -> RgbImage:
    """Return a copy of `image` whose hole is filled by coherence transport.

    The defaults of `radius` and `smoothing` are those of MATLAB's `inpaintCoherent`.

    Args:
        image: RGB uint8 (H, W, 3). Its values in the hole are ignored.
        mask: Boolean (H, W), true in the hole. At least one pixel must be false.
        radius: The paper's ε, >= 1: the radius in pixels of the neighbourhood that is averaged.
        smoothing: The paper's σ, >= 0.5: the standard deviation in pixels of the Gaussian that smooths the image
            before differentiation. The structure tensor's window has 1.5 times that.
        sharpness: The paper's κ, >= 0: how strongly the weights concentrate along the coherence direction.
        straighten: Whether to down-weight gradients whose smoothing window overlaps the hole. Smoothing over known
            pixels attenuates gradients normal to the boundary, so the paper's tensor bends an oblique edge towards
            the boundary's normal. False gives the paper's method.

    Raises:
        BenchmarkError: `radius`, `smoothing` or `sharpness` is out of range.
    """
    _validate_option("radius", radius, minimum=1)
    _validate_option("smoothing", smoothing, minimum=0.5)
    _validate_option("sharpness", sharpness, minimum=0)
    output = image.copy()
    if not mask.any():
        return output

    smoothing_weights = make_gaussian_weights(smoothing)
    tensor_weights = make_gaussian_weights(_TENSOR_SIGMA_RATIO * smoothing)
    mean_weights = make_inverse_distance_weights(int(radius))
    # A pixel's colour depends on pixels up to this many rows and columns away; the 1 is for the central differences.
    margin = max(len(mean_weights) // 2, len(tensor_weights) // 2 + 1 + len(smoothing_weights) // 2)
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    crop = np.s_[max(0, top - margin) : top + height + margin, max(0, left - margin) : left + width + margin]
    padding = ((margin, margin), (margin, margin + VECTOR_WIDTH))
    hole, known = np.pad(mask[crop], padding), np.pad(~mask[crop], padding)

    canvas = create_canvas(np.pad(output[crop], (*padding, (0, 0))), known, smoothing_weights)
    canvas_width = canvas.shape[2]
    _transport_colors(
        canvas,
        compute_fill_order(hole, known),
        smoothing_stencil=make_stencil(np.outer(smoothing_weights, smoothing_weights), canvas_width),
        tensor_stencil=make_stencil(np.outer(tensor_weights, tensor_weights), canvas_width),
        mean_stencil=make_stencil(mean_weights, canvas_width),
        radius=float(radius),
        sharpness=float(sharpness),
        min_support=_STRAIGHTEN_MIN_SUPPORT if straighten else 1.0,
    )
    for channel in range(3):
        plane = canvas[COLOR_PLANE + channel, margin:-margin, margin : -margin - VECTOR_WIDTH]
        output[crop][..., channel] = np.rint(plane)
    return output


def _validate_option(name: str, value: float, *, minimum: float) -> None:
    if value < minimum:
        raise BenchmarkError(f"ct: {name} must be >= {minimum}, got {value}")
    if not math.isfinite(value):
        raise BenchmarkError(f"ct: {name} must be finite, got {value}")


@compile_kernel
def _transport_colors(
    canvas: Canvas,
    fill_order: NDArray[np.int64],
    smoothing_stencil: Stencil,
    tensor_stencil: Stencil,
    mean_stencil: Stencil,
    radius: float,
    sharpness: float,
    min_support: float,
) -> None:
    exponents = np.empty_like(mean_stencil.weights)
    for pixel_index in fill_order:
        xx, xy, yy = compute_structure_tensor(canvas, pixel_index, tensor_stencil, min_support)
        # The coherence is the difference of the eigenvalues. Where it is 0, the weights are isotropic.
        coherence = math.sqrt((xx - yy) ** 2 + 4 * xy**2)
        # The unit normal to the coherence direction is the dominant eigenvector, from the half-angle formulas.
        double_angle_cosine = (xx - yy) / coherence if coherence else 0.0
        normal_x = math.sqrt(max(0.0, 1 + double_angle_cosine) / 2)
        normal_y = math.copysign(math.sqrt(max(0.0, 1 - double_angle_cosine) / 2), xy)
        # The paper's μ / (√2 ε).
        scale = (1 + sharpness * math.exp(-1 / coherence**2)) / (math.sqrt(2) * radius) if coherence else 0.0
        color = compute_weighted_mean(canvas, pixel_index, mean_stencil, scale * normal_x, scale * normal_y, exponents)
        add_known_pixel(canvas, pixel_index, color, smoothing_stencil)
