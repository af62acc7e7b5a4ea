"""SAM's image encoder (Kirillov et al., Segment Anything, 2023), run tile by tile without padding.

`transformers` pads every photo to a square and allocates 800 MB of attention bias at once. This module runs the same
weights on any grid of patches, and matches the library on a square. Tiles run in a thread pool, because Torch's own
threads busy-wait.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from dpd300.runtime.devices import limit_torch_threads
from dpd300.runtime.parallel import get_worker_count

type Tile = tuple[slice, slice]
"""Rows and columns of the token grid."""


@torch.no_grad()
def run_encoder(encoder: Any, pixel_values: Tensor) -> Tensor:
    """Run SAM's image encoder.

    Args:
        encoder: A `SamVisionEncoder` of the `transformers` library.
        pixel_values: A normalised image of shape (1, 3, H, W), with H and W multiples of 16, up to 1,024.

    Returns:
        Features of shape (1, C, H / 16, W / 16).
    """
    with limit_torch_threads(), ThreadPoolExecutor(1 if pixel_values.is_cuda else get_worker_count()) as pool:
        tokens = encoder.patch_embed.projection(pixel_values)[0].permute(1, 2, 0)
        row_count, column_count = tokens.shape[:2]
        tokens = (tokens + encoder.pos_embed[0, :row_count, :column_count]).contiguous()
        window_size = encoder.config.window_size
        tiles = list(product(_split_axis(row_count, window_size), _split_axis(column_count, window_size)))
        for layer in encoder.layers:
            # A window that extends past the grid is padded with zeros, whose projection equals the bias.
            qkv = layer.attn.qkv.bias.repeat(row_count + window_size, column_count + window_size, 1)
            for step in (_project_qkv, _apply_attention_and_mlp):
                list(pool.map(partial(_run_single_threaded, step, layer, tokens, qkv), tiles))
        features: Tensor = encoder.neck(tokens[None])
    return features


def _split_axis(length: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def _run_single_threaded(step: Callable[..., None], *arguments: object) -> None:
    # Both settings are thread-local, so each worker sets them again.
    with torch.no_grad(), limit_torch_threads():
        step(*arguments)


def _project_qkv(layer: Any, tokens: Tensor, qkv: Tensor, tile: Tile) -> None:
    qkv[tile] = layer.attn.qkv(layer.layer_norm1(tokens[tile]))


def _apply_attention_and_mlp(layer: Any, tokens: Tensor, qkv: Tensor, tile: Tile) -> None:
    """Update `tokens[tile]` in place. A `layer.window_size` of 0 means global attention."""
    attention, window_size = layer.attn, layer.window_size
    key_spans = [
        slice(span.start, span.start + window_size) if window_size else slice(0, tokens.shape[axis])
        for axis, span in enumerate(tile)
    ]
    qkv_by_head = torch.unflatten(qkv, -1, (3, attention.num_attention_heads, -1)).permute(2, 3, 0, 1, 4)
    queries, (keys, values) = qkv_by_head[0, :, *tile], qkv_by_head[1:, :, *key_spans]
    row_embeddings = _get_relative_position_embeddings(attention.rel_pos_h, tile[0], key_spans[0])
    column_embeddings = _get_relative_position_embeddings(attention.rel_pos_w, tile[1], key_spans[1])
    row_bias = torch.einsum("nyxc,ykc->nyxk", queries, row_embeddings)
    column_bias = torch.einsum("nyxc,xkc->nyxk", queries, column_embeddings)
    bias = (row_bias.contiguous()[..., None] + column_bias.contiguous()[..., None, :]).flatten(3)
    queries, keys, values, bias = (tensor.flatten(1, 2)[None] for tensor in (queries, keys, values, bias))
    attention_output = functional.scaled_dot_product_attention(queries, keys, values, bias)
    tokens[tile] += attention.proj(attention_output[0].transpose(0, 1).reshape(tokens[tile].shape))
    tokens[tile] += layer.mlp(layer.layer_norm2(tokens[tile]))


def _get_relative_position_embeddings(table: Tensor, query_span: slice, key_span: slice) -> Tensor:
    """Look up each query's offset from each key along one axis. The middle row of `table` is offset 0."""
    offsets = torch.arange(query_span.start, query_span.stop)[:, None] - torch.arange(key_span.start, key_span.stop)
    return table[offsets + len(table) // 2]
