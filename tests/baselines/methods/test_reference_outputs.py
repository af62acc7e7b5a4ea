"""Each network against the outputs of its authors' implementation, with the same seeded random weights."""

import hashlib
import json
import runpy
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

from baselines import METHODS
from baselines.inference.openvino_runner import OpenVinoInpainter
from baselines.weights.state_dict import create_on_meta_device, rename_key
from dpd300.runtime.devices import has_cuda
from dpd300_cli import main
from tests.baselines.seeded_weights import CHECKPOINT_LAYOUTS, import_method, load_model

# The layer whose output is stored as `raw`, where that is not the network's own output.
RAW_OUTPUT_LAYERS = {"lama": "model.model", "tfill_coarse": "G"}
NEEDS_GPU = pytest.mark.skipif(not has_cuda(), reason="there is no CUDA device")


@pytest.fixture(scope="module", params=CHECKPOINT_LAYOUTS)
def reference(request, shared_data, tmp_path_factory):
    """A method's reference arrays and checkpoint manifest, and a directory of the weights that produced them."""
    name, weights_directory = request.param, tmp_path_factory.mktemp("weights")
    source_directory = shared_data.parent / "oracles" / name
    arrays = dict(np.load(source_directory / "case.npz"))
    manifest, seed = json.loads((source_directory / "manifest.json").read_text()), int(arrays["seed"])
    generator = runpy.run_path(str(source_directory.parent / "seeded_weights.py"))
    assert generator["state_crc32"](generator["seeded_state"](manifest, seed)) == arrays["state_crc32"]
    for filename, content in generator["seeded_files"](manifest, seed).items():
        torch.save(content, weights_directory / filename)
    yield SimpleNamespace(name=name, arrays=arrays, manifest=manifest, seed=seed, weights_directory=weights_directory)
    shutil.rmtree(weights_directory)


def test_file_names_and_top_level_keys_match_the_release(reference):
    top_level_key = CHECKPOINT_LAYOUTS[reference.name].top_level_key
    expected = [(file["name"], file["top_level_key"]) for file in reference.manifest["files"]]
    assert [(file.name, top_level_key) for file in METHODS[reference.name].weights] == expected


def test_tensor_keys_and_shapes_match_the_release(reference):
    layout = CHECKPOINT_LAYOUTS[reference.name]
    networks = create_on_meta_device(lambda: nn.ModuleList(layout.create_networks()))
    shapes = {
        file["group"] + rename_key(key, layout.renaming): list(tensor.shape)
        for file, network in zip(reference.manifest["files"], networks, strict=True)
        for key, tensor in network.state_dict().items()
    }
    assert shapes == {
        key.replace(".module.", "."): spec["shape"] for key, spec in reference.manifest["tensors"].items()
    }


def capture_raw_outputs(model, layer_by_key):
    """Return a dict in which the next call of `model` stores the (1, 3, H, W) outputs of those layers."""
    outputs = {}
    if isinstance(model, OpenVinoInpainter):
        runner = model.runner
        model.runner = lambda *inputs: [outputs.setdefault("raw", runner(*inputs)[0])]
    else:
        for key, layer in layer_by_key.items():
            model.network.get_submodule(layer).register_forward_hook(
                lambda _, __, output, key=key: outputs.update({key: output.cpu().numpy()})
            )
    return outputs


@pytest.mark.parametrize(
    ("device", "accelerate"), [("cpu", False), ("cpu", True), pytest.param("cuda", True, marks=NEEDS_GPU)]
)
def test_raw_output_matches_the_reference(reference, device, accelerate):
    name, arrays = reference.name, reference.arrays
    model = load_model(name, reference.weights_directory, device, accelerate=accelerate)
    layer_by_key = {"raw": RAW_OUTPUT_LAYERS.get(name, "")} | (
        {"raw_stage1": "coarse"} if "raw_stage1" in arrays else {}
    )
    outputs = capture_raw_outputs(model, layer_by_key)

    options = {"seed": reference.seed} if "noise_0" in arrays else {}
    import_method(name).inpaint(model, arrays["image"], arrays["mask"] > 0, **options)

    stride = int(arrays["raw_stride"])
    for key in layer_by_key:
        error = abs(outputs[key][0].transpose(1, 2, 0)[::stride, ::stride] - arrays[key])
        assert error.max() <= (1e-2 if name == "tfill_refined" else 1e-3), key
        assert error.mean() <= 5e-4, key


@pytest.fixture(scope="module")
def command_outputs(reference, tmp_path_factory):
    """The path of the PNG that `dpd300 inpaint` writes, for each available device."""
    directory = tmp_path_factory.mktemp("inpaint")
    for key in ("image", "mask"):
        Image.fromarray(reference.arrays[key]).save(directory / f"{key}.png")
    arguments = [directory / "image.png", directory / "mask.png", "--method", reference.name]
    arguments += ["--weights", reference.weights_directory, "--seed", reference.seed]
    paths = {device: directory / f"{device}.png" for device in (["cpu", "cuda"] if has_cuda() else ["cpu"])}
    for device, path in paths.items():
        assert main(["inpaint", *map(str, [*arguments, "--device", device, "--out", path])]) == 0
    return paths


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_command_output_matches_the_reference(reference, command_outputs, device):
    with Image.open(command_outputs[device]) as output:
        error = abs(np.asarray(output, int) - reference.arrays["final"])
    assert error.max() <= (2 if reference.name == "tfill_refined" else 1)


def test_command_output_records_the_hashes_of_the_weights(reference, command_outputs):
    paths = reference.weights_directory.iterdir()
    with Image.open(command_outputs["cpu"]) as output:
        hashes = json.loads(output.info["Comment"])["weights_sha256"]
    assert hashes == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}
