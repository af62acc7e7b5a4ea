import numpy as np
import torch
from torch.nn.utils.fusion import fuse_conv_bn_weights

from dpd300.convolution.batch_norm import fold_batch_norm


def test_folded_parameters_match_torch():
    rng = np.random.default_rng(0)
    weight = rng.standard_normal((5, 3, 2, 4), np.float32)
    gamma, beta, mean, variance = rng.random((4, 5), np.float32)
    statistics, affine = map(torch.tensor, (mean, variance)), map(torch.tensor, (gamma, beta))
    expected_weight, expected_bias = fuse_conv_bn_weights(torch.tensor(weight), None, *statistics, 0.1, *affine)

    folded_weight, bias = fold_batch_norm(weight, gamma=gamma, beta=beta, mean=mean, variance=variance, epsilon=0.1)

    torch.testing.assert_close(torch.tensor(folded_weight), expected_weight)
    torch.testing.assert_close(torch.tensor(bias), expected_bias)
