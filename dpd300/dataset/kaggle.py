"""The authors' release on Kaggle."""

import re
import sys
from contextlib import redirect_stdout
from pathlib import Path

from dpd300.errors import BenchmarkError

NAME = "DPD-300"
HANDLE = "vatsapatel09/image-de-photobombing-benchmark-dpd-300-dataset"
URL = f"https://www.kaggle.com/datasets/{HANDLE}"


def download_release() -> tuple[Path, int | None]:
    """Download the release, unless it is in kagglehub's cache.

    Returns:
        Its directory and its version. The version is None in a Kaggle notebook, which mounts the release without one.

    Raises:
        BenchmarkError: The download failed.
    """
    try:
        # kagglehub binds its log handler to `sys.stdout` at import.
        with redirect_stdout(sys.stderr):
            import kagglehub

            directory = Path(kagglehub.dataset_download(HANDLE))
    except Exception as error:  # Network, credential and archive errors all have the same fix.
        raise BenchmarkError(
            f"The release could not be downloaded from Kaggle ({type(error).__name__}: {error}).\n"
            f"Download the zip from {URL} in a browser, then run `dpd300 build archive.zip --name {NAME}`.\n"
            "To try the package without it, run `dpd300 build --sample`."
        ) from error
    version_match = re.search(r"/versions/(\d+)$", directory.as_posix())
    return directory, int(version_match[1]) if version_match else None
