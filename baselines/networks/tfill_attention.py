"""TFill's attention layers, which weight each key by the fraction of it that is known."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from baselines.networks.tfill_layers import EPSILON, PixelNorm, ResidualBlock, resize_tensor

# The score matrix is quadratic in the pixel count, so it is computed for this many queries at a time.
_QUERY_BATCH_SIZE = 256


class TransformerLayer(nn.Module):
    """Self-attention over the pixels of a feature map, followed by a feed-forward network."""

    HEAD_COUNT = 8

    def __init__(self, channels: int) -> None:
        """`channels` is a multiple of `HEAD_COUNT`."""
        super().__init__()
        self.norm1, self.norm2 = PixelNorm(channels, negative_slope=1), PixelNorm(channels, negative_slope=1)
        self.attn = nn.ModuleDict({name: nn.Linear(channels, channels) for name in ("to_q", "to_k", "to_v", "to_out")})
        self.conv1, self.conv2 = nn.Conv2d(channels, 2048, 1), nn.Conv2d(2048, channels, 1)

    def forward(
        self, features: Tensor, position_embedding: Tensor | float = 0, key_weights: Tensor | None = None
    ) -> Tensor:
        """Map (1, C, H, W) `features` to that shape, given an (HW, C) `position_embedding` and (HW,) `key_weights`."""
        tokens = self.norm1(features)[0].flatten(1).T
        embedded_tokens = tokens + position_embedding
        queries, keys, values = (
            self.attn[name](source).unflatten(1, (self.HEAD_COUNT, -1)).transpose(0, 1)
            for name, source in (("to_q", embedded_tokens), ("to_k", embedded_tokens), ("to_v", tokens))
        )
        scores = _compute_scores(queries, keys)
        if key_weights is not None:
            scores = _apply_key_weights(scores, key_weights, 1e-5)
        attended = self.attn["to_out"]((scores.softmax(-1) @ values).transpose(0, 1).flatten(1))
        features = torch.add(features, attended.T.unflatten(1, features.shape[2:]))
        return features.add_(self.conv2(functional.gelu(self.conv1(self.norm2(features)))))


class WeightedAttention(nn.Module):
    """Attention that applies one score matrix to several sets of values, each with its own key weights."""

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, key_weights: Tensor) -> tuple[Tensor, Tensor]:
        """Attend to every set of values.

        Args:
            queries: Of shape (heads, tokens, channels).
            keys: Of the same shape.
            values: Of shape (sets, heads, tokens, channels).
            key_weights: Of shape (sets, tokens), in [0, 1].

        Returns:
            The outputs, shaped like `values`, and each query's maximum of score times weight, as (sets, heads, tokens).
        """
        outputs, max_scores, key_weights = [], [], key_weights[:, None, None]
        for query_batch in torch.split(queries, _QUERY_BATCH_SIZE, dim=1):
            scores = _compute_scores(query_batch, keys)
            outputs.append(_apply_key_weights(scores, key_weights, EPSILON).softmax(-1) @ values)
            max_scores.append((scores * key_weights).amax(-1))
        return torch.cat(outputs, dim=2), torch.cat(max_scores, dim=2)


class AttentionAwareLayer(nn.Module):
    """Blends the encoder's features outside the hole with the decoder's inside it, by their maximum scores."""

    HEAD_COUNT = 2

    def __init__(self, channels: int) -> None:
        """`channels` is a multiple of `HEAD_COUNT`."""
        super().__init__()
        self.query_conv, self.key_conv = (
            nn.Sequential(PixelNorm(channels), nn.Conv2d(channels, channels, 1)) for _ in range(2)
        )
        self.attention = WeightedAttention()
        self.weight = nn.Conv2d(2 * self.HEAD_COUNT, 2, 1)
        self.to_out = ResidualBlock(2 * channels, channels, kernel_size=1)

    def forward(self, features: Tensor, encoder_features: Tensor, known: Tensor) -> Tensor:
        """Map `features` and `encoder_features`, both (1, C, H, W), to that shape. `known` may have any size."""
        shape = features.shape
        queries, keys = self._split_heads(self.query_conv(features)), self._split_heads(self.key_conv(features))
        known = resize_tensor(known, shape[2:]).flatten()
        values = torch.stack([self._split_heads(encoder_features), self._split_heads(features)])
        (from_known, from_hole), max_scores = self.attention(queries, keys, values, torch.stack([known, 1 - known]))
        weights = self.weight(max_scores.view(1, -1, *shape[2:])).softmax(1)
        blended = weights[:, :1] * from_known.mT.reshape(shape) + weights[:, 1:] * from_hole.mT.reshape(shape)
        output: Tensor = self.to_out(torch.cat([blended, features], dim=1))
        return output

    def _split_heads(self, features: Tensor) -> Tensor:
        return features.reshape(self.HEAD_COUNT, features.shape[1] // self.HEAD_COUNT, -1).mT


def _compute_scores(queries: Tensor, keys: Tensor) -> Tensor:
    return torch.matmul(queries * keys.shape[-1] ** -0.5, keys.mT)


def _apply_key_weights(scores: Tensor, key_weights: Tensor, epsilon: float) -> Tensor:
    """Multiply positive `scores` by `key_weights` and divide negative ones, so that a weight below 1 lowers both."""
    return torch.where(scores > 0, scores * key_weights, scores / (key_weights + epsilon))
