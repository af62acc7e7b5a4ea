"""MI-GAN's OpenVINO graph against its Torch network."""

import numpy as np
import pytest
import torch

from baselines.inference.tensors import to_network_inputs
from dpd300.errors import BenchmarkError
from tests.baselines.seeded_weights import load_model
from tests.helpers.files import make_texture

FILENAME = "migan_512_places2.pt"


@pytest.fixture
def tensors(get_seeded_weights):
    return torch.load(get_seeded_weights("migan") / FILENAME)


def test_graph_matches_torch_with_random_noise_and_upsampling_masks(tensors, tmp_path):
    generator = torch.Generator().manual_seed(0)
    for key, tensor in tensors.items():
        if key.endswith(("noise_const", "noise_strength", "filter_const")):
            tensor.uniform_(generator=generator)
    torch.save(tensors, tmp_path / FILENAME)
    inputs = to_network_inputs(make_texture(0, 512, 512), np.tri(512, dtype=bool), -1)

    expected = load_model("migan", tmp_path, accelerate=False).network(*map(torch.tensor, inputs))

    assert expected.std() > 0.01
    np.testing.assert_allclose(load_model("migan", tmp_path).runner(*inputs)[0], expected, atol=1e-5)


@pytest.mark.parametrize("accelerate", [True, False], ids=["openvino", "torch"])
def test_loading_is_strict(tensors, tmp_path, accelerate):
    del tensors["synthesis.b8.conv1.noise_strength"]
    torch.save(tensors | {"encoder.b512.fromrgb.bias": torch.ones(3), "extra": torch.ones(1)}, tmp_path / FILENAME)
    with pytest.raises(BenchmarkError) as exception_info:
        load_model("migan", tmp_path, accelerate=accelerate)
    assert str(exception_info.value).splitlines()[1:] == [
        "  - lacks synthesis.b8.conv1.noise_strength",
        "  - has encoder.b512.fromrgb.bias of shape (3,), expected (64,)",
        "  - has an unknown extra",
    ]
