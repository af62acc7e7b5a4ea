"""TFill's four networks, with their checkpoints' names, and the coarse and refined generators that they form."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from baselines.networks.tfill_attention import AttentionAwareLayer, TransformerLayer
from baselines.networks.tfill_layers import (
    DecoderLevel,
    EncoderLevel,
    PartialConv,
    PixelNorm,
    ResidualBlock,
    ToRgb,
    resize_tensor,
)

NOISE_RESOLUTIONS = (16, 16, 32, 32, 64, 64, 128, 128)
_COARSE_SHAPE = (256, 256)
_ENCODER_CHANNELS = (32, 64, 128, 256)
_DECODER_CHANNELS = (512, 256, 128, 64)


class _Encoder(nn.Module):
    """Produces one token for each 16×16 patch. No windows overlap, so a token depends only on its own patch."""

    def __init__(self) -> None:
        super().__init__()
        self.encode = PartialConv(3, 32, 1)
        self.levels = [
            EncoderLevel(channels, downsample_kernel_size=2, kernel_size=1) for channels in _ENCODER_CHANNELS
        ]
        self.down = nn.ModuleList(self.levels)
        self.mid = nn.ModuleDict({"block1": ResidualBlock(512, 512, 1), "block2": ResidualBlock(512, 512, 1)})
        self.conv_out = ResidualBlock(512, 512, 1)

    def forward(self, image: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
        features = self.encode(image, known)
        for level in self.levels:
            features, known = level.downsample(features, known), functional.avg_pool2d(known, 2)
            for block in level.block:
                features = block(features, known)
        for block in (*self.mid.values(), self.conv_out):
            features = block(features, known)
        return features, known


class _Transformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.token_embed = PartialConv(512, 512, 1)
        self.row_embed, self.col_embed = nn.Parameter(torch.zeros(32, 512)), nn.Parameter(torch.zeros(32, 512))
        self.layers = nn.ModuleList(TransformerLayer(512) for _ in range(12))
        self.to_token = nn.Sequential(PixelNorm(512, negative_slope=1), nn.GELU(), nn.Conv2d(512, 512, 1))

    def forward(self, features: Tensor, known: Tensor) -> Tensor:
        features = self.token_embed(features, known)
        height, width = features.shape[2:]
        position_embedding = (self.row_embed[:height, None] + self.col_embed[:width]).flatten(0, 1)
        key_weights = known.flatten().clamp(min=0.01)
        for layer in self.layers:
            features, key_weights = layer(features, position_embedding, key_weights), key_weights.sqrt()
        output: Tensor = self.to_token(features)
        return output


class _Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv_in = PartialConv(512, 512, 3)
        self.mid = nn.ModuleDict(
            {"block1": ResidualBlock(512, 512), "attn": TransformerLayer(512), "block2": ResidualBlock(512, 512)}
        )
        self.levels = _build_decoder_levels()
        self.up = nn.ModuleList(self.levels)
        self.attn = nn.ModuleList(TransformerLayer(256) for _ in range(2))
        self.noise = nn.ParameterList(torch.zeros(1) for _ in NOISE_RESOLUTIONS)
        self.decode = ToRgb(32)

    def forward(self, features: Tensor, known: Tensor, noise_maps: tuple[Tensor, ...]) -> Tensor:
        for layer in (self.conv_in, *self.mid.values()):
            features = layer(features)
        scaled_noise = (strength * noise_map for strength, noise_map in zip(self.noise, noise_maps, strict=True))
        image = None
        for level in self.levels:
            for block, attention in zip(level.block, self.attn, strict=True):
                features = block(features + next(scaled_noise) * (1 - resize_tensor(known, features.shape[2:])))
                if level is self.levels[0]:
                    features = attention(features)
            features, image = level.compute_outputs(features, image)
        output: Tensor = self.decode(features, image)
        return output


class _Refiner(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encode = PartialConv(3, 32, 3)
        self.encoder_levels = [
            EncoderLevel(channels, downsample_kernel_size=3, kernel_size=3) for channels in _ENCODER_CHANNELS
        ]
        self.decoder_levels = _build_decoder_levels()
        self.down, self.up = nn.ModuleList(self.encoder_levels), nn.ModuleList(self.decoder_levels)
        self.mid = nn.Sequential(*(ResidualBlock(512, 512) for _ in range(6)))
        self.attn = AttentionAwareLayer(128)
        self.decode = ToRgb(32)

    def forward(self, composite: Tensor, known: Tensor) -> Tensor:
        features = self.encode(composite)
        for encoder_level in self.encoder_levels:
            features = encoder_level.downsample(features)
            if encoder_level is self.encoder_levels[2]:
                encoder_features = features
            for block in encoder_level.block:
                features = block(features)
        features, image = self.mid(features), None
        for decoder_level in self.decoder_levels:
            for block in decoder_level.block:
                features = block(features)
            if decoder_level is self.decoder_levels[1]:
                features = self.attn(features, encoder_features, known)
            features, image = decoder_level.compute_outputs(features, image)
        output: Tensor = self.decode(features, image)
        return output


class TFillGenerator(nn.Module):
    """The encoder `E`, the transformer `T` and the decoder `G`, which work at 256×256, and the refiner `G_Ref`."""

    def __init__(self, *, refined: bool) -> None:
        """Unless `refined`, there is no `G_Ref`, and the output is the coarse result composited into the input."""
        super().__init__()
        self.E, self.T, self.G = _Encoder(), _Transformer(), _Decoder()
        self.G_Ref = _Refiner() if refined else None

    def forward(self, image: Tensor, hole: Tensor, *noise_maps: Tensor) -> Tensor:
        """Map a (1, 3, H, W) `image` in [-1, 1] and its `hole` to an image in [-1, 1]. H and W are multiples of 32.

        `noise_maps` holds standard normal noise of shape (1, 1, N, N) for each N in `NOISE_RESOLUTIONS`.
        """
        known = 1 - hole
        coarse_input = resize_tensor(image * known, _COARSE_SHAPE, "bicubic").clamp(-1, 1)
        coarse_known = (resize_tensor(known, _COARSE_SHAPE, "bicubic") > 0.9).to(image.dtype)
        coarse_output = self.G(self.T(*self.E(coarse_input, coarse_known)), known, noise_maps)
        composite = image * known + hole * resize_tensor(coarse_output, image.shape[2:], "bicubic").clamp(-1, 1)
        output: Tensor = composite if self.G_Ref is None else self.G_Ref(composite, known)
        return output


def _build_decoder_levels() -> list[DecoderLevel]:
    return [DecoderLevel(channels, is_first=index == 0) for index, channels in enumerate(_DECODER_CHANNELS)]
