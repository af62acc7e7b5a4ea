"""Each convolution against Torch's in float64, at sizes that do not fill whole tiles or vectors."""

from functools import partial

import numpy as np
import pytest
import torch

from dpd300.convolution.direct import DirectConvolution
from dpd300.convolution.winograd_1d import Winograd1dConvolution
from dpd300.convolution.winograd_2d import Winograd2dConvolution

INPUT_SHAPES = [(8, 8), (17, 17), (9, 35), (23, 11)]


def assert_matches_torch(create_convolution, kernel_shape, padding, stride=1):
    rng = np.random.default_rng(0)
    weight, bias = rng.normal(0, 0.1, (40, 19, *kernel_shape)), rng.normal(size=40)
    convolve = create_convolution(weight.astype(np.float32), bias.astype(np.float32))
    for shape in INPUT_SHAPES:
        features = rng.random((*shape, 19))
        tensors = map(torch.tensor, (features.transpose(2, 0, 1), weight, bias))
        expected = torch.nn.functional.conv2d(*tensors, stride, padding).permute(1, 2, 0)
        np.testing.assert_allclose(convolve(features.astype(np.float32)), expected, atol=1e-4)


@pytest.mark.parametrize("kernel_shape", [(1, 7), (7, 1), (5, 5)])
def test_winograd_1d_matches_torch(kernel_shape):
    assert_matches_torch(Winograd1dConvolution, kernel_shape, [size // 2 for size in kernel_shape])


@pytest.mark.parametrize("padding", [0, 1])
def test_winograd_2d_matches_torch(padding):
    assert_matches_torch(partial(Winograd2dConvolution, padding=padding), (3, 3), padding)


@pytest.mark.parametrize(("kernel_shape", "stride"), [((1, 3), 1), ((3, 1), 1), ((3, 3), 1), ((3, 3), 2), ((1, 1), 2)])
def test_direct_convolution_matches_torch(kernel_shape, stride):
    rows, columns = (size // 2 for size in kernel_shape)
    create_convolution = partial(DirectConvolution, stride=stride, padding=((rows, rows), (columns, columns)))
    assert_matches_torch(create_convolution, kernel_shape, (rows, columns), stride)
