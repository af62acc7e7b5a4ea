"""pytorch-fid's Inception network in Torch, built without its constructor, which always downloads weights."""

import torch
import torchvision
from pytorch_fid.inception import FIDInceptionA, FIDInceptionC, FIDInceptionE_1, FIDInceptionE_2
from torch import nn

from dpd300.models.inception.state import StateDict, get_feature_kind


def build_torch_network(state: StateDict) -> nn.Module:
    """Return the network from (N, 3, 299, 299) images in [-1, 1] to (N, 2048) pool features, in inference mode.

    `state` holds pytorch-fid's or torchvision's weights. Torch raises `RuntimeError` if a key or a shape is wrong.
    """
    with torch.device("meta"):
        network: nn.Module = torchvision.models.inception_v3(
            weights=None, num_classes=len(state["fc.weight"]), aux_logits=False, init_weights=False
        )
        if get_feature_kind(state) == "fid":
            for suffix, in_channels, pool_channels in (("5b", 192, 32), ("5c", 256, 64), ("5d", 288, 64)):
                network.add_module(f"Mixed_{suffix}", FIDInceptionA(in_channels, pool_features=pool_channels))
            for suffix, channels_7x7 in (("6b", 128), ("6c", 160), ("6d", 160), ("6e", 192)):
                network.add_module(f"Mixed_{suffix}", FIDInceptionC(768, channels_7x7=channels_7x7))
            network.add_module("Mixed_7b", FIDInceptionE_1(1280))
            network.add_module("Mixed_7c", FIDInceptionE_2(2048))
    tensors = {key: torch.from_numpy(array) for key, array in state.items() if "AuxLogits" not in key}
    network.load_state_dict(tensors, assign=True)
    network.add_module("fc", nn.Identity())
    return network.float().eval().requires_grad_(False)
