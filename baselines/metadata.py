"""The descriptions of a baseline and of its weight files."""

from dataclasses import dataclass
from typing import Literal

MAX_NETWORK_PIXELS = 1920 * 1080
"""The maximum pixel count that a network processes at one time. Its activations then need about 2 GB."""


@dataclass(frozen=True)
class WeightFile:
    """One checkpoint file: its location in the cache, its source, and its checksums where they are known."""

    directory_name: str
    """The subdirectory of the weights cache that holds it."""
    name: str
    url: str
    served_as: Literal["file", "zip", "Drive folder"] = "file"
    """What `url` points to. A zip or a Google Drive folder must contain exactly one file called `name`."""
    sha256: str = ""
    git_blob_id: str = ""
    """The SHA-1 that identifies it in its authors' git repository."""


@dataclass(frozen=True)
class Method:
    """One entry of the registry."""

    name: str
    """Also the name of its module in `baselines.methods`."""
    title: str
    paper: str
    licence: str
    reads_masked_pixels: bool = False
    """Whether it receives the pixels under the mask. Otherwise they are set to zero."""
    resize_note: str = ""
    """How it reduces the resolution. The demo shows this for a photo of more than `max_native_pixels` pixels."""
    max_native_pixels: int = 0
    weights: tuple[WeightFile, ...] = ()
    """If there are any, its module also has `load(paths, device)`, whose result is `inpaint`'s first argument."""
    restriction: str = ""
    """The uses that its licence excludes. This is printed before a download."""
