import argparse
import collections
import os

import numpy as np
import pytest
import torch
from torch import nn

import baselines
from baselines.weights.state_dict import load_state_strict, read_tensors
from dpd300.errors import BenchmarkError
from tests.baselines.seeded_weights import write_seeded_weights
from tests.helpers.files import make_texture

BOTH_FORMATS = pytest.mark.parametrize("use_zip", [True, False], ids=["zip", "legacy"])


class Hyperparameters(dict):
    pass


class CreatesDirectoryWhenUnpickled:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_tensors_are_read_from_a_training_checkpoint_with_other_objects(tmp_path):
    layer, path = nn.Linear(2, 3), tmp_path / "best.ckpt"
    content = {
        "hyper_parameters": Hyperparameters(
            model=argparse.Namespace(kind="ffc"), cache=collections.defaultdict(dict, a={})
        ),
        "callbacks": {Hyperparameters: {"best": np.float64(0.5), "seen": collections.deque([1]), "path": tmp_path}},
        "state_dict": layer.state_dict(keep_vars=True),
    }
    torch.save(content, path)
    torch.testing.assert_close(read_tensors(path, top_level_key="state_dict"), dict(layer.state_dict()))


@BOTH_FORMATS
def test_code_in_a_pickle_is_not_executed(tmp_path, use_zip):
    content = {"weight": torch.ones(2), "extra": CreatesDirectoryWhenUnpickled(tmp_path / "executed")}
    torch.save(content, tmp_path / "saved.pth", _use_new_zipfile_serialization=use_zip)
    assert list(read_tensors(tmp_path / "saved.pth")) == ["weight"]
    assert not (tmp_path / "executed").exists()


@BOTH_FORMATS
def test_tensors_equal_those_that_torch_saved(tmp_path, use_zip):
    matrix = torch.arange(24.0).reshape(4, 6)
    tensors = {"matrix": matrix, "view": matrix.T[1:, ::2], "scalar": torch.tensor(7), "empty": torch.zeros(0, 3)}
    tensors |= {str(dtype): matrix.to(dtype) for dtype in (torch.half, torch.double, torch.bool)}
    prefixed_tensors = {f"module.{key}": tensor for key, tensor in tensors.items()}
    torch.save(prefixed_tensors, tmp_path / "saved.pth", _use_new_zipfile_serialization=use_zip)
    torch.testing.assert_close(read_tensors(tmp_path / "saved.pth"), tensors, atol=0, rtol=0)


@BOTH_FORMATS
@pytest.mark.parametrize("length", [0, 3, 500])
def test_truncated_file_is_named(tmp_path, length, use_zip):
    path = tmp_path / "truncated.pth"
    torch.save({"weight": torch.ones(1000)}, path, _use_new_zipfile_serialization=use_zip)
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(BenchmarkError, match=r"truncated\.pth is damaged"):
        read_tensors(path)


def test_missing_top_level_key_is_named(tmp_path):
    torch.save({"D": {"weight": torch.ones(1)}}, tmp_path / "states.pth")
    with pytest.raises(BenchmarkError, match="holds no tensors under 'G'"):
        read_tensors(tmp_path / "states.pth", top_level_key="G")


def test_mismatches_are_reported_with_the_keys_of_the_checkpoint(tmp_path):
    path = write_seeded_weights("crfill", tmp_path) / "latest_net_G.pth"
    tensors = torch.load(path)
    del tensors["conv13_upsample_conv.bias"]
    torch.save(tensors | {"conv1.bias": torch.ones(3), "extra": torch.ones(1)}, path)
    with pytest.raises(BenchmarkError) as exception_info:
        baselines.load("crfill", weights=tmp_path)
    assert str(exception_info.value).splitlines() == [
        f"{path} is not this method's checkpoint. It",
        "  - lacks conv13_upsample_conv.bias",
        "  - has conv1.bias of shape (3,), expected (48,)",
        "  - has an unknown extra",
    ]


def test_at_most_eight_mismatches_are_listed(tmp_path):
    network = nn.ParameterList(torch.ones(1) for _ in range(11))
    with pytest.raises(BenchmarkError) as exception_info:
        load_state_strict(network, {}, {}, tmp_path)
    assert str(exception_info.value).splitlines()[1:] == [*(f"  - lacks {key}" for key in range(8)), "  - and 3 more"]


@pytest.mark.parametrize(
    ("name", "rename_key", "training_tensors"),
    [
        ("crfill", lambda key: f"module.{key}", {}),
        ("crfill", lambda key: f"module.baseg.{key}", {"module.conv17.bias": torch.ones(3)}),
        ("rn", lambda key: key.replace("generator", "generator.module"), {"discriminator.conv1.weight": torch.ones(1)}),
    ],
)
def test_other_released_layouts_give_the_same_output(tmp_path, name, rename_key, training_tensors):
    photo, mask = make_texture(0, 24, 24), np.eye(24, dtype=bool)
    expected = baselines.load(name, weights=write_seeded_weights(name, tmp_path))(photo, mask)
    (path,) = tmp_path.iterdir()
    torch.save({rename_key(key): tensor for key, tensor in torch.load(path).items()} | training_tensors, path)
    np.testing.assert_array_equal(baselines.load(name, weights=tmp_path)(photo, mask), expected)
