"""Attention layers that process a few queries at a time, so that their scores stay in cache."""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from baselines.networks.contextual_attention import MIN_KEY_NORM, SOFTMAX_SCALE, ContextualAttention, downsample_inputs
from baselines.networks.tfill_attention import WeightedAttention
from baselines.networks.tfill_layers import EPSILON
from dpd300.convolution.memory import FloatArray
from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import VECTOR_WIDTH, broadcast_scalar, load_vector, reduce_min, simd_min, store_vector

_QUERY_BATCH_SIZE = 64


class CpuContextualAttention(nn.Module):
    """Replaces `ContextualAttention`. Patches overlap, so each dot product of two pixels is computed only once.

    A *table* has the axes (query column, key row, key column), and belongs to one row of queries. A patch's score is a
    sum along the tables' diagonals, on which the query and the key have the same offset. So is the weight that a pixel
    receives when the patches are pasted.
    """

    def __init__(self, layer: ContextualAttention) -> None:
        super().__init__()

    def forward(self, features: Tensor, hole: Tensor) -> Tensor:
        downsampled, is_valid = downsample_inputs(features, hole)
        _, channels, height, width = downsampled.shape
        squared_norms = functional.avg_pool2d(downsampled.square().sum(1, keepdim=True), 3, 1, 1, divisor_override=1)
        key_scales = is_valid * SOFTMAX_SCALE / squared_norms.flatten().sqrt().clamp(min=MIN_KEY_NORM)
        pixels = downsampled[0].permute(1, 2, 0).contiguous()

        def compute_weights(above: Tensor | None, table: Tensor, below: Tensor | None) -> Tensor:
            scores = _add_adjacent_rows(table, above, below).view(width, -1)
            return scores.mul_(key_scales).softmax(1).mul_(is_valid).view(table.shape)

        # These generators keep only a few tables in memory at a time.
        dot_products = ((row @ pixels.view(-1, channels).T).view(width, height, width) for row in pixels)
        row_scores = (_add_adjacent_columns(table, left=True, right=True) for table in dot_products)
        patch_weights = (compute_weights(*tables) for tables in _iter_with_neighbors(row_scores))
        # Even output rows and columns are also covered by the previous patch, and odd ones by the next.
        column_weights = (
            torch.stack([_add_adjacent_columns(table, left=not is_odd, right=is_odd) for is_odd in (False, True)])
            for table in patch_weights
        )
        blocks = features[0].permute(1, 2, 0).reshape(height, 2, width, 2, channels)
        values = blocks.permute(1, 3, 0, 2, 4).flatten(2, 3) / 4
        output = features.new_empty(height, 2, width, 2, channels)
        for row, (above, tables, below) in enumerate(_iter_with_neighbors(column_weights)):
            even_and_odd_weights = _add_adjacent_rows(tables, above, None), _add_adjacent_rows(tables, None, below)
            for parity, weights in enumerate(even_and_odd_weights):
                output[row, parity] = (weights.flatten(2) @ values[parity]).transpose(0, 1)
        return output.view(1, 2 * height, 2 * width, channels).permute(0, 3, 1, 2)


def _iter_with_neighbors(tables: Iterable[Tensor]) -> Iterator[tuple[Tensor | None, Tensor, Tensor | None]]:
    iterator = iter(tables)
    above, table = None, next(iterator)
    for below in iterator:
        yield above, table, below
        above, table = table, below
    yield above, table, None


def _add_adjacent_columns(table: Tensor, *, left: bool, right: bool) -> Tensor:
    sums = table.clone()
    if left:
        sums[1:, :, 1:].add_(table[:-1, :, :-1])
    if right:
        sums[:-1, :, :-1].add_(table[1:, :, 1:])
    return sums


def _add_adjacent_rows(table: Tensor, above: Tensor | None, below: Tensor | None) -> Tensor:
    sums = table.clone()
    if above is not None:
        sums[..., 1:, :].add_(above[..., :-1, :])
    if below is not None:
        sums[..., :-1, :].add_(below[..., 1:, :])
    return sums


class CpuWeightedAttention(nn.Module):
    """Replaces `WeightedAttention` for a token count that is a multiple of 16."""

    def __init__(self, layer: WeightedAttention) -> None:
        super().__init__()

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, key_weights: Tensor) -> tuple[Tensor, Tensor]:
        head_count, token_count, channels = keys.shape
        assert token_count % VECTOR_WIDTH == 0
        keys, inverse_key_weights = keys.contiguous() * channels**-0.5, 1 / (key_weights + EPSILON)
        outputs, max_scores = values.new_empty(values.shape), values.new_empty(values.shape[:3])
        for head, batch_start in product(range(head_count), range(0, token_count, _QUERY_BATCH_SIZE)):
            batch = slice(batch_start, batch_start + _QUERY_BATCH_SIZE)
            scores = queries[head, batch] @ keys[head].T
            weighted_scores = torch.empty_like(scores)
            for index, (weights, inverse_weights) in enumerate(zip(key_weights, inverse_key_weights, strict=True)):
                arguments = scores, weights, inverse_weights, weighted_scores, max_scores[index, head, batch]
                _apply_key_weights(*(tensor.numpy() for tensor in arguments))
                outputs[index, head, batch] = weighted_scores.softmax(1) @ values[index, head]
        return outputs, max_scores


@compile_kernel
def _apply_key_weights(
    scores: FloatArray,
    weights: FloatArray,
    inverse_weights: FloatArray,
    weighted_scores: FloatArray,
    max_scores: FloatArray,
) -> None:
    """Write the (query, key) `weighted_scores`, and each query's maximum of `scores` times `weights`."""
    for query in range(len(scores)):
        negated_max = broadcast_scalar(np.inf)
        for key in range(0, len(weights), VECTOR_WIDTH):
            offset = query * len(weights) + key
            multiplied = load_vector(scores, offset) * load_vector(weights, key)
            divided = load_vector(scores, offset) * load_vector(inverse_weights, key)
            negated_max = simd_min(negated_max, 0 - multiplied)
            store_vector(weighted_scores, offset, simd_min(multiplied, divided))
        max_scores[query] = -reduce_min(negated_max)
