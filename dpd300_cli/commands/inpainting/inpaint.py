"""`dpd300 inpaint`."""

from pathlib import Path

from dpd300.errors import BenchmarkError
from dpd300_cli.command_group import CommandGroup
from dpd300_cli.options.method import METHOD_HELP, MethodOptions, add_method_options
lazy from baselines import loader, runner
lazy from dpd300.io import images
lazy from dpd300.io.archives import read_file
lazy from dpd300.io.atomic_write import write_atomically


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command("inpaint", "Run a baseline on one photo.", _inpaint_photo)
    parser.add_argument("photo_path", type=Path, metavar="photo")
    parser.add_argument("mask_path", type=Path, metavar="mask", help="white marks what to remove")
    parser.add_argument("--method", required=True, dest="method_name", metavar="METHOD", help=METHOD_HELP)
    parser.add_argument("--out", type=Path, required=True, metavar="PNG")
    add_method_options(parser)


def _inpaint_photo(
    *,
    photo_path: Path,
    mask_path: Path,
    method_name: str,
    out: Path,
    weights: Path | None,
    device: str,
    seed: int,
    method_options: MethodOptions,
) -> None:
    if out.suffix.lower() != ".png":
        raise BenchmarkError(f"--out {out} must end in .png")
    with images.prefix_errors(str(photo_path)):
        photo_file = read_file(photo_path)
        photo = images.decode_image(photo_file)
    with images.prefix_errors(str(mask_path)):
        mask = images.decode_mask_for_photo(read_file(mask_path), photo_file)
    method = loader.load_method(method_name, seed=seed, weights=weights, device=device, **dict(method_options))
    write_atomically(out, runner.encode_png_with_origin(method.inpaint(photo, mask), method))
    print(f"Wrote {out}" + ("" if mask.any() else f", unchanged: {mask_path} has no white pixel"))
    for filename, checksum in method.origin.get("weights_sha256", {}).items():
        print(f"{filename} has SHA-256 {checksum}")
