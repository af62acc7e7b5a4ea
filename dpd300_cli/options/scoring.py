"""Options for computing and printing scores."""

from argparse import ArgumentParser

from dpd300.runtime.devices import BACKENDS, DEVICE_CHOICES


def add_device_options(parser: ArgumentParser) -> None:
    """Add `device` and `backend` to `parser`."""
    parser.add_argument(
        "--device", choices=DEVICE_CHOICES, default="auto", help="for networks (default: CUDA if there is one)"
    )
    parser.add_argument(
        "--backend",
        choices=BACKENDS,
        default="auto",
        help="torch runs networks in plain Torch, the slower reference for the CPU kernels (default: %(default)s)",
    )


def add_lpips_option(parser: ArgumentParser) -> None:
    """Add `lpips` to `parser`."""
    parser.add_argument(
        "--lpips", action="store_true", help="add LPIPS (VGG), which takes seconds an image without a GPU"
    )


def add_json_option(parser: ArgumentParser) -> None:
    """Add `as_json` to `parser`."""
    parser.add_argument("--json", action="store_true", dest="as_json", help="print unrounded numbers as JSON")
