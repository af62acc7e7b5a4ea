"""Downloads of pretrained weights from the Hugging Face Hub."""

from pathlib import Path

lazy import huggingface_hub

from dpd300.errors import BenchmarkError


def download_hub_file(repository: str, filename: str, revision: str) -> Path:
    """Return the path of `filename` from `repository` in the Hub client's cache, downloading it if necessary.

    If `revision` is a commit hash, a cached file needs no network access. Raises `BenchmarkError` on failure.
    """
    try:
        return Path(huggingface_hub.hf_hub_download(repository, filename, revision=revision))
    except Exception as error:  # Each HTTP client has its own hierarchy of network errors.
        raise BenchmarkError(f"{repository} could not be downloaded from Hugging Face ({error})") from error
