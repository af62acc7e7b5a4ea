"""Inception's features against pytorch-fid's network, with both kinds of weights."""

from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.torch
import torch
import torchvision
from pytorch_fid import inception

from dpd300.models.inception.extractor import load_feature_extractor
from dpd300.models.inception.weights import fetch_inception_weights
from tests.helpers.files import make_texture


def make_seeded_fid_state():
    torch.manual_seed(0)
    network = torchvision.models.inception_v3(weights=None, num_classes=1008, aux_logits=False, init_weights=False)
    for module in network.modules():
        if isinstance(module, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(module.weight)
    # The released file predates `num_batches_tracked`.
    return {key: tensor for key, tensor in network.state_dict().items() if "num_batches" not in key}


@pytest.fixture(scope="module", params=["fid", "torchvision"])
def case(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        if request.param == "fid":
            state, path = make_seeded_fid_state(), tmp_path_factory.mktemp("inception") / "weights.pth"
            # The released file has Torch's legacy format.
            torch.save(state, path, _use_new_zipfile_serialization=False)
            weights = fetch_inception_weights(str(path))
            monkeypatch.setattr(inception, "load_state_dict_from_url", lambda *_, **__: state)
        else:
            weights = fetch_inception_weights("torchvision")
            network = torchvision.models.inception_v3(weights=None, aux_logits=False, init_weights=False)
            network.load_state_dict(safetensors.torch.load_file(weights.path))
            monkeypatch.setattr(inception, "_inception_v3", lambda **_: network)
        reference_network = inception.InceptionV3(use_fid_inception=request.param == "fid").eval()
    return SimpleNamespace(kind=request.param, weights=weights, reference_network=reference_network)


def test_protocol_names_the_kind_of_weights(case):
    assert case.weights.protocol["features"] == case.kind


@pytest.mark.parametrize(("seed", "width", "height"), [(0, 96, 72), (1, 299, 299), (2, 901, 410)])
def test_features_match_pytorch_fid(case, seed, width, height):
    image = make_texture(seed, width, height)
    with torch.no_grad():
        expected = case.reference_network(torchvision.transforms.functional.to_tensor(image)[None])[0].flatten().numpy()
    assert expected.std() > 0.01
    np.testing.assert_allclose(load_feature_extractor(case.weights.path)(image), expected, atol=2e-5 * expected.max())
