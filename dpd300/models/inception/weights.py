"""Resolution of the `--features` option to a validated file of Inception weights."""

from dataclasses import dataclass
from pathlib import Path

lazy import torch
lazy from pytorch_fid import inception as pytorch_fid

from dpd300.errors import BenchmarkError
from dpd300.io.checksums import compute_sha256
from dpd300.models.downloads import download_hub_file
from dpd300.protocol import PROTOCOL_VERSION, STANDARD_WEIGHTS_SHA256_PREFIX, FeatureKind, Protocol
lazy from dpd300.models.inception.network import build_torch_network
lazy from dpd300.models.inception.state import get_feature_kind, read_state_dict

TORCHVISION_REPOSITORY = "timm/inception_v3.tv_in1k"
TORCHVISION_REVISION = "393d84cc85c467d8fbc0dc81a65c04e87a32572c"


@dataclass(frozen=True)
class InceptionWeights:
    """A validated weights file, and the protocol of the scores that are computed with it."""

    path: Path
    protocol: Protocol


def fetch_inception_weights(choice: str) -> InceptionWeights:
    """Return the weights that `choice` names, downloading them if they are not cached.

    `choice` is "fid", "torchvision", or the path of a copy of either file. Raises `BenchmarkError` if the file is
    unavailable or invalid: there is no fallback to other weights, whose scores would not be comparable.
    """
    if choice.lower() in ("fid", "torchvision"):
        try:
            path = _download_fid_weights() if choice.lower() == "fid" else _download_torchvision_weights()
        except Exception as error:  # Each client has its own exception hierarchy.
            raise BenchmarkError(
                f"The {choice!r} Inception weights could not be downloaded ({error}).\n{_format_choices()}"
            ) from error
    elif not (path := Path(choice).expanduser()).is_file():
        raise BenchmarkError(f"--features {choice} is not a file.\n{_format_choices()}")
    return InceptionWeights(
        path, {"version": PROTOCOL_VERSION, "features": _validate_weights(path), "weights_sha256": compute_sha256(path)}
    )


def _validate_weights(path: Path) -> FeatureKind:
    """Return the kind of the weights at `path`. The Numba kernels check no bounds, so every shape is checked here."""
    try:
        build_torch_network(state := read_state_dict(path))
    except Exception as error:  # An invalid file can raise any exception, and the fix is always the same.
        raise BenchmarkError(
            f"{path} does not hold pytorch-fid's or torchvision's Inception v3 weights; download the file again"
        ) from error
    return get_feature_kind(state)


def _download_fid_weights() -> Path:
    # This is pytorch-fid's own cache path, so the two share one copy.
    path = Path(torch.hub.get_dir(), "checkpoints", pytorch_fid.FID_WEIGHTS_URL.rpartition("/")[2])
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.hub.download_url_to_file(pytorch_fid.FID_WEIGHTS_URL, str(path), STANDARD_WEIGHTS_SHA256_PREFIX)
    return path


def _download_torchvision_weights() -> Path:
    return download_hub_file(TORCHVISION_REPOSITORY, "model.safetensors", TORCHVISION_REVISION)


def _format_choices() -> str:
    return (
        "The choices are:\n"
        f"  --features fid          the standard FID, from {pytorch_fid.FID_WEIGHTS_URL}\n"
        f"  --features torchvision  {TORCHVISION_REPOSITORY} from Hugging Face; not comparable with published FIDs\n"
        "  --features PATH         a copy of either file"
    )
