"""The hyperparameters of MI-GAN's generator, a U-Net of depthwise-separable convolutions.

`torch_network` is the generator for a GPU, and `openvino_graph` is the same function for the CPU.
"""

import math

MIN_RESOLUTION, MAX_RESOLUTION = 4, 512
RESOLUTIONS = (MIN_RESOLUTION, 8, 16, 32, 64, 128, 256, MAX_RESOLUTION)
# The activation is StyleGAN's: a leaky ReLU, a gain, and then clamping.
NEGATIVE_SLOPE, ACTIVATION_GAIN, ACTIVATION_LIMIT = 0.2, math.sqrt(2), 256


def get_channel_count(resolution: int) -> int:
    """Return the number of channels of the features whose side is `resolution` pixels."""
    return min(512, 64 * MAX_RESOLUTION // resolution)
