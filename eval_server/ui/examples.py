"""The example photos of the Try it tab. They come from the sample, so anyone may see them on any server."""

import threading
from functools import cache

from dpd300.io.images import encode_png
from eval_server.ui.previews import encode_preview
lazy from dpd300.dataset.sample import make_sample_release

EXAMPLE_IDS = ("11", "6", "18", "39", "38", "23")

# The page requests all examples at once, and `cache` does not prevent concurrent calls.
_lock = threading.Lock()


def get_example_files(index: int) -> dict[str, bytes]:
    """Return the files of the example `EXAMPLE_IDS[index]`, by file name."""
    with _lock:
        return _encode_examples()[index]


@cache
def _encode_examples() -> list[dict[str, bytes]]:
    release = make_sample_release()
    return [
        {
            "photo.png": encode_png(triplet.photo),
            "mask.png": encode_png(triplet.mask),
            "thumbnail.jpg": encode_preview(triplet.photo),
        }
        for triplet in (release.triplets[image_id]() for image_id in EXAMPLE_IDS)
    ]
