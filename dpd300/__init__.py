"""The image de-photobombing benchmark: build the dataset, load it, and score outputs against it."""

import os

lazy from dpd300.dataset.builder import build
lazy from dpd300.dataset.parquet import load
lazy from dpd300.errors import BenchmarkError, SubmissionError
lazy from dpd300.evaluation.comparison import compare
lazy from dpd300.evaluation.packing import check, pack
lazy from dpd300.evaluation.scorer import score
lazy from dpd300.segmentation.prompts import find_people, mask
lazy from dpd300.synthesis.generator import synth

__all__ = [
    "BenchmarkError",
    "SubmissionError",
    "build",
    "check",
    "compare",
    "find_people",
    "load",
    "mask",
    "pack",
    "score",
    "synth",
]

# These libraries send telemetry unless it is disabled before they are imported. Child processes inherit the variables.
os.environ.update(
    OPENVINO_TELEMETRY_OPTOUT="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_XET_TELEMETRY_ENABLED="0",
    GRADIO_ANALYTICS_ENABLED="False",
)
