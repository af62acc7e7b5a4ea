"""Leaderboards with known scores, and readers for the report's tables and figures."""

import csv
import io
import re
import shutil
import subprocess

import numpy as np
import pytest

from dpd300.evaluation.submission import Submission
from dpd300.report.figures.grids import EntryOutputs, select_example_rows

SPECIAL_NAMES = [
    "_hidden",
    r"$\frac$ 50% & #1 {~^",
    r"\end{tabular}\undefined",
    "[2pt]*",
    "<img src=x><b>bold",
    "=1+1",
    "修复 한국어 é ř Þ 😀",
    "W" * 500,
    "line\nbreak\x00\u202e\ud800",
    "twin",
    "twin",
]
RED, GREEN = (255, 0, 0), (0, 255, 0)


def make_entry(name, fid=50.0, *, psnr=20.0, resized=False, **extra_scores):
    """The `human` slice reverses the overall FID ranking, and `mask-40-100` has too few images for FID."""
    scores = {"fid": fid, "kid": -0.0012345, "psnr": psnr, **extra_scores}
    return {
        "id": f"id-{fid}",
        "name": name,
        "kind": "submission",
        "resized": resized,
        "slices": {
            "all": {"n": 30, **scores},
            "human": {"n": 18, **scores, "fid": 5000 - fid},
            "non-human": {"n": 12, **scores},
            "mask-0-10": {"n": 26, **scores},
            "mask-40-100": {"n": 4, **scores, "fid": None, "kid": None, "psnr": psnr - 5},
        },
        "intervals": {"all": {"psnr": [psnr - 1, psnr + 2], "kid": [-0.002, 0.003]}},
    }


def make_leaderboard(*entries, benchmark_name="sample"):
    return {
        "benchmark": {"name": benchmark_name, "fingerprint": "abc123"},
        "protocol": {"version": 1, "features": "torchvision", "weights_sha256": "0" * 64},
        "entries": list(entries),
    }


def make_single_slice_leaderboard():
    """One entry, with only the slice `all`, which has too few images for FID."""
    slices = {"all": {"n": 3, "fid": None, "psnr": 20.0}}
    return make_leaderboard(make_entry("only") | {"slices": slices, "intervals": {}})


def make_solid_image(row, color):
    return np.full((row.height, row.width, 3), color, np.uint8)


def make_grid_inputs(dataset):
    """Return a leaderboard of two entries, and green outputs for the second. The first six rows score lowest.

    Outputs that the grids do not display are undecodable, so reading one fails the test.
    """
    image_scores = {"hole_psnr": np.arange(len(dataset.rows), dtype=float)}
    displayed_rows = {*select_example_rows(dataset.rows), *dataset.rows[:6]}
    images = {row.id: make_solid_image(row, GREEN) if row in displayed_rows else b"damaged" for row in dataset.rows}
    leaderboard = make_leaderboard(make_entry("absent", 1.0), make_entry("green", 2.0))
    return leaderboard | dataset.manifest.result_metadata, {"id-2.0": EntryOutputs(Submission(images), image_scores)}


def compute_color_fraction(pixels, color):
    return (np.asarray(pixels) == color).all(axis=-1).mean()


def parse_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def get_figure_note(figure):
    """Undo the line wrapping, which breaks at spaces and after hyphens."""
    return figure.get_supxlabel().replace("-\n", "-").replace("\n", " ")


def get_label_texts(labels):
    return [label.get_text() for label in labels]


def compile_latex(path):
    """Assert that the document at `path` compiles without overflow or missing glyphs, and return its page count."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
    process = subprocess.run(command, cwd=path.parent, check=False, capture_output=True, errors="replace", timeout=120)
    assert process.returncode == 0, process.stdout[-2000:]
    assert not re.search("Overfull|Float too large|Missing character", path.with_suffix(".log").read_text("latin-1"))
    return int(re.search(r"Output written on \S+ \((\d+) page", process.stdout)[1])
