"""Random checkpoints in the layouts of the released files, and a fake HiFill graph."""

import importlib
from collections import namedtuple

import numpy as np
import torch
from spandrel.architectures.LaMa import LaMa

from baselines import METHODS
from baselines.methods import crfill, deepfill_v2, lama, migan, rn, tfill_coarse
from baselines.networks.gated_conv import GatedConvGenerator
from baselines.networks.migan.torch_network import MiganGenerator
from baselines.networks.region_norm import RegionNormGenerator
from baselines.networks.tfill import TFillGenerator
from baselines.weights.resolver import find_weights
from baselines.weights.state_dict import rename_key

CheckpointLayout = namedtuple("CheckpointLayout", ["create_networks", "renaming", "top_level_key"], defaults=[None])
"""`create_networks` returns one network for each of a method's files."""

CHECKPOINT_LAYOUTS = {
    "crfill": CheckpointLayout(lambda: [GatedConvGenerator(deepfill=False)], crfill.RENAMING),
    "deepfill_v2": CheckpointLayout(lambda: [GatedConvGenerator(deepfill=True)], deepfill_v2.RENAMING, "G"),
    "rn": CheckpointLayout(lambda: [RegionNormGenerator()], rn.RENAMING),
    "tfill_coarse": CheckpointLayout(lambda: TFillGenerator(refined=False).children(), tfill_coarse.RENAMING),
    "tfill_refined": CheckpointLayout(lambda: TFillGenerator(refined=True).children(), tfill_coarse.RENAMING),
    "lama": CheckpointLayout(lambda: [LaMa(in_nc=4)], lama.RENAMING, "state_dict"),
    "migan": CheckpointLayout(lambda: [MiganGenerator()], migan.RENAMING),
}
FAKE_HIFILL_BGR = (30, 90, 200)


def import_method(name):
    return importlib.import_module(f"baselines.methods.{name}")


def load_model(name, directory, device="cpu", **options):
    return import_method(name).load(find_weights(METHODS[name], directory), device, **options)


def write_seeded_weights(name, directory):
    directory.mkdir(parents=True, exist_ok=True)
    if name == "hifill":
        (directory / "hifill.pb").write_bytes(encode_fake_hifill_graph(np.full((1024, 1024), 1 / 1024)))
        return directory
    layout = CHECKPOINT_LAYOUTS[name]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        for network, file in zip(layout.create_networks(), METHODS[name].weights, strict=True):
            tensors = {rename_key(key, layout.renaming): tensor for key, tensor in network.state_dict().items()}
            torch.save({layout.top_level_key: tensors} if layout.top_level_key else tensors, directory / file.name)
    return directory


def encode_fake_hifill_graph(attention):
    """Return a GraphDef with HiFill's tensor names, which fills with `FAKE_HIFILL_BGR` and outputs `attention`."""

    def encode_varint(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + encode_varint(number >> 7)

    def encode_field(number, value):
        if isinstance(value, int):
            return encode_varint(number << 3) + encode_varint(value)
        return encode_varint(number << 3 | 2) + encode_varint(len(value)) + value

    def encode_shape(shape):
        return b"".join(encode_field(2, encode_field(1, size)) for size in shape)

    def encode_node(name, operation, *input_names, **attributes):
        fields = [encode_field(1, name.encode()), encode_field(2, operation.encode())]
        fields += [encode_field(3, input_name.encode()) for input_name in input_names]
        for key, value in (attributes or {"T": float32}).items():
            fields.append(encode_field(5, encode_field(1, key.encode()) + encode_field(2, value)))
        return encode_field(1, b"".join(fields))

    def encode_constant(name, values):
        array = np.asarray(values, "<f4")
        tensor = encode_field(1, 1) + encode_field(2, encode_shape(array.shape)) + encode_field(4, array.tobytes())
        return encode_node(name, "Const", dtype=float32, value=encode_field(8, tensor))

    float32 = encode_field(6, 1)
    return b"".join(
        [
            encode_node("img", "Placeholder", dtype=float32, shape=encode_field(7, encode_shape((1, 512, 512, 3)))),
            encode_node("mask", "Placeholder", dtype=float32, shape=encode_field(7, encode_shape((1, 512, 512, 1)))),
            encode_constant("color", FAKE_HIFILL_BGR),
            encode_constant("scores", attention.reshape(1, 32, 32, 1024)),
            encode_node("mask_processed", "Square", "mask"),
            encode_node("difference", "Sub", "color", "img"),
            encode_node("masked_difference", "Mul", "difference", "mask_processed"),
            encode_node("inpainted", "Add", "img", "masked_difference"),
            encode_node("attention", "Abs", "scores"),
        ]
    )
