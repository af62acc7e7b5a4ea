"""The paper's modified structure tensor, which uses known pixels only, so that the hole's boundary is not an edge."""

from baselines.methods.ct.canvas import KNOWN_PLANE, SMOOTHED_PLANE, SUPPORT_PLANE, Canvas
from baselines.methods.ct.stencils import Stencil
from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import VECTOR_WIDTH, broadcast_scalar, load_vector, reduce_sum, simd_min

_LUMINANCE_WEIGHTS = (0.299, 0.587, 0.114)
# A gradient's reliability is its support squared this many times, which is the 32nd power.
_SUPPORT_SQUARING_COUNT = 5


@compile_kernel
def compute_structure_tensor(
    canvas: Canvas, pixel_index: int, stencil: Stencil, min_support: float
) -> tuple[float, float, float]:
    """Return the tensor's xx, xy and yy entries: weighted means of the smoothed image's gradient products.

    Args:
        canvas: (8, H, W).
        pixel_index: The flat index of the window's centre. At least one pixel in the window must be known.
        stencil: The Gaussian weights of the window.
        min_support: In (0, 1]. Each gradient is also weighted by max(support, `min_support`)³², so 1 gives the
            paper's tensor.
    """
    width = canvas.shape[2]
    plane_size = canvas.shape[1] * width
    xx = xy = yy = weight_sum = broadcast_scalar(0)
    for vector_index in range(len(stencil.vector_offsets)):
        start_index = pixel_index + stencil.vector_offsets[vector_index]
        support = load_vector(canvas, SUPPORT_PLANE * plane_size + start_index)
        reliability = 1 - simd_min(1 - support, broadcast_scalar(1 - min_support))
        for _ in range(_SUPPORT_SQUARING_COUNT):
            reliability = reliability * reliability
        known = load_vector(canvas, KNOWN_PLANE * plane_size + start_index)
        weight = reliability * load_vector(stencil.weights, vector_index * VECTOR_WIDTH) * known
        weight_sum += weight
        for channel in range(3):
            smoothed_index = (SMOOTHED_PLANE + channel) * plane_size + start_index
            difference_x = load_vector(canvas, smoothed_index + 1) - load_vector(canvas, smoothed_index - 1)
            difference_y = load_vector(canvas, smoothed_index + width) - load_vector(canvas, smoothed_index - width)
            channel_weight = weight * _LUMINANCE_WEIGHTS[channel]
            xx += channel_weight * difference_x * difference_x
            xy += channel_weight * difference_x * difference_y
            yy += channel_weight * difference_y * difference_y
    # Each central difference is twice the derivative.
    scale = 0.25 / reduce_sum(weight_sum)
    return scale * reduce_sum(xx), scale * reduce_sum(xy), scale * reduce_sum(yy)
