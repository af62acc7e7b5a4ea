"""The colour of one hole pixel: a mean of its known neighbours, weighted along the coherence direction."""

from baselines.methods.ct.canvas import COLOR_PLANE, KNOWN_PLANE, Canvas
from baselines.methods.ct.stencils import FloatArray, Stencil
from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import (
    VECTOR_WIDTH,
    Float32x16,
    broadcast_scalar,
    load_vector,
    reduce_min,
    reduce_sum,
    simd_min,
    store_vector,
)

# Exponents are clamped to this value above the minimum, because arithmetic on subnormal floats is slow.
_MAX_EXPONENT = 30.0
# Added to the exponent of an element whose weight is 0, to exclude it from the minimum.
_EXCLUDED_EXPONENT = 1e30


@compile_kernel
def compute_weighted_mean(
    canvas: Canvas, pixel_index: int, stencil: Stencil, normal_x: float, normal_y: float, exponents: FloatArray
) -> tuple[float, float, float]:
    """Return the mean R, G and B, in [0, 255], of known pixels with the weight exp(−(normal · offset)²) / |offset|.

    Args:
        canvas: (8, H, W).
        pixel_index: The flat index of the window's centre. At least one pixel in the window must be known.
        stencil: The weights 1 / |offset|.
        normal_x: The x component of the normal to the coherence direction. The longer the normal, the more the
            weights concentrate; a zero normal makes them isotropic.
        normal_y: Its y component.
        exponents: A work buffer with the shape of `stencil.weights`. It is overwritten.
    """
    plane_size = canvas.shape[1] * canvas.shape[2]
    # All weights can underflow when no known pixel is near the coherence line, so the minimum exponent is subtracted.
    min_exponents = broadcast_scalar(_EXCLUDED_EXPONENT)
    for vector_index in range(len(stencil.vector_offsets)):
        start_index, weight_index = pixel_index + stencil.vector_offsets[vector_index], vector_index * VECTOR_WIDTH
        known = load_vector(canvas, KNOWN_PLANE * plane_size + start_index)
        weight = load_vector(stencil.weights, weight_index) * known
        projection = normal_x * load_vector(stencil.dx, weight_index) + normal_y * load_vector(stencil.dy, weight_index)
        is_excluded = 1 - simd_min(weight * _EXCLUDED_EXPONENT, broadcast_scalar(1))
        exponent = projection * projection + is_excluded * _EXCLUDED_EXPONENT
        store_vector(exponents, weight_index, exponent)
        min_exponents = simd_min(min_exponents, exponent)
    min_exponent = reduce_min(min_exponents)

    red = green = blue = weight_sum = broadcast_scalar(0)
    for vector_index in range(len(stencil.vector_offsets)):
        start_index, weight_index = pixel_index + stencil.vector_offsets[vector_index], vector_index * VECTOR_WIDTH
        known = load_vector(canvas, KNOWN_PLANE * plane_size + start_index)
        exponent = simd_min(load_vector(exponents, weight_index) - min_exponent, broadcast_scalar(_MAX_EXPONENT))
        weight = load_vector(stencil.weights, weight_index) * known * _compute_negative_exponential(exponent)
        red += weight * load_vector(canvas, COLOR_PLANE * plane_size + start_index)
        green += weight * load_vector(canvas, (COLOR_PLANE + 1) * plane_size + start_index)
        blue += weight * load_vector(canvas, (COLOR_PLANE + 2) * plane_size + start_index)
        weight_sum += weight
    scale = 1 / reduce_sum(weight_sum)
    return scale * reduce_sum(red), scale * reduce_sum(green), scale * reduce_sum(blue)


@compile_kernel
def _compute_negative_exponential(exponent: Float32x16) -> Float32x16:
    """exp(−exponent) as the 64th power of a cubic Taylor polynomial. The error is < 1e-5 on [0, `_MAX_EXPONENT`]."""
    reduced = exponent * (1 / 64)
    power = 1 - reduced * (1 - reduced * (1 / 2 - reduced * (1 / 6)))
    for _ in range(6):
        power = power * power
    return power
