"""Small releases and submissions, made with Pillow alone."""

import io
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"


def make_texture(seed, width=96, height=72):
    coarse = np.random.default_rng(seed).integers(256, size=(height // 4 + 1, width // 4 + 1, 3), dtype=np.uint8)
    return np.array(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))


def encode_with_pillow(pixels, format="PNG", **options):
    buffer = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(buffer, format, **options)
    return buffer.getvalue()


def decode_with_pillow(content):
    return np.asarray(Image.open(io.BytesIO(content)))


def write_release(directory, count=12, seed=0):
    labels = ["id,category"]
    for number in range(1, count + 1):
        ground_truth = make_texture(1000 * seed + number, width=96 + number)
        mask = np.zeros(ground_truth.shape[:2], bool)
        mask[15:55, 20 : 40 + 2 * number] = True
        photo = np.where(mask[..., None], np.uint8([200, 20 * number % 256, 30]), ground_truth)
        for subdirectory, pixels in (("dataset", photo), ("mask", mask), ("groundtruth", ground_truth)):
            (directory / subdirectory).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(directory / subdirectory / f"{number}.png")
        labels.append(f"{number},{'non-human' if number <= 2 else 'human'}")
    (directory / "categories.csv").write_text("\n".join(labels))
    return directory


def copy_workspace(source, target):
    """Copy by hard links. That is safe because files are replaced atomically, except the two that are omitted."""
    return shutil.copytree(source, target, copy_function=os.link, ignore=shutil.ignore_patterns("lock", ".gitignore"))


def read_files(directory):
    return {
        str(path.relative_to(directory)): path.read_bytes() for path in sorted(directory.rglob("*")) if path.is_file()
    }


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)
    return directory


def make_zip(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def make_submission_files(release, shade=0):
    """Return, by file name, the photos of `release` with their holes filled with the grey level `shade`."""
    files = {}
    for path in (release / "dataset").iterdir():
        mask = np.asarray(Image.open(release / "mask" / path.name))
        files[path.name] = encode_with_pillow(np.where(mask[..., None], np.uint8(shade), np.asarray(Image.open(path))))
    return files


def make_submission_zip(release, shade=0):
    return make_zip(make_submission_files(release, shade))


def make_enlarged_outputs(release, shade=0):
    """Return outputs at twice their photos' size as `ID_out.png`, each beside a copy named `ID_input.png`."""
    files = {}
    for name, content in make_submission_files(release, shade).items():
        enlarged = encode_with_pillow(decode_with_pillow(content).repeat(2, axis=0).repeat(2, axis=1))
        files |= {name.replace(".png", suffix): enlarged for suffix in ("_out.png", "_input.png")}
    return files
