"""The dataset card: DATASET_CARD.md, with a description of the build and the YAML header that `datasets` reads."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import yaml

from dpd300.dataset import kaggle
from dpd300.dataset.parquet import DatasetRow
from dpd300.io.atomic_write import write_atomically
from dpd300.manifest import SAMPLE_NOTICE, SAMPLE_PHOTOS_DIRECTORY, Manifest
from dpd300.protocol import CATEGORIES, get_fid_note
from dpd300.workspace import MANIFEST_KEY, Workspace

_PLACEHOLDER = "<!-- `dpd300 build` describes the build here. -->"


def write_card(workspace: Workspace, manifest: Manifest, rows: Sequence[DatasetRow]) -> None:
    """Write the card and the YAML header of `workspace` for the build with this `manifest` and these `rows`."""
    _, front_matter, body = read_card_template().split("---\n", 2)
    header = yaml.safe_load(front_matter) | {
        "pretty_name": manifest.name,
        "configs": [{"config_name": "default", "data_files": [{"split": "test", "path": manifest.data_file}]}],
        MANIFEST_KEY: manifest.model_dump(),
    }
    yaml_text = yaml.safe_dump(header, sort_keys=False, allow_unicode=True)
    card = f"---\n{yaml_text}---\n{body.replace(_PLACEHOLDER, _describe_build(manifest, rows))}"
    write_atomically(workspace.card_path, card.encode())
    if workspace.header_path != workspace.card_path:
        write_atomically(workspace.header_path, yaml_text.encode())


def read_card_template() -> str:
    """Return the text of DATASET_CARD.md, which is inside the package in a wheel, and beside it in a checkout."""
    package_directory = Path(__file__).parents[1]
    wheel_path = package_directory / "DATASET_CARD.md"
    path = wheel_path if wheel_path.exists() else package_directory.parent / wheel_path.name
    return path.read_text(encoding="utf-8")


def _describe_build(manifest: Manifest, rows: Sequence[DatasetRow]) -> str:
    category_counts = Counter(row.category for row in rows)
    model_label_count = sum(row.category_source == "model" for row in rows)
    version = f"version {manifest.release_version}" if manifest.release_version else "version not reported"
    origin = {
        "sample": f"**{SAMPLE_NOTICE}**",
        "kaggle": f"Built from [the authors' release]({kaggle.URL}), {version}.",
        "local": "Built from the organiser's own copy of a release. Nothing has checked that it is the authors'.",
    }[manifest.origin]
    lines = [
        f"## This build: {_escape_markdown(manifest.name)}\n\n{origin}\n",
        f"- Images: {len(rows)} ({', '.join(f'{category_counts[name]} {name}' for name in CATEGORIES)})",
        f"- Categories: {len(rows) - model_label_count} provided, {model_label_count} model-labelled",
        f"- Fingerprint: `{manifest.fingerprint}`",
        f"- FID features: `{manifest.protocol['features']}`. {get_fid_note(manifest.protocol)}",
        f"- Excluded triplets: {len(manifest.excluded_triplets)}",
        *(f"  - {_escape_markdown(reason)}" for reason in manifest.excluded_triplets),
    ]
    if manifest.is_sample:
        lines.append(
            f"\nCredits:\n\n```csv\n{(SAMPLE_PHOTOS_DIRECTORY / 'credits.csv').read_text(encoding='utf-8')}```"
        )
    return "\n".join(lines)


def _escape_markdown(text: str) -> str:
    """Return `text` on one line, escaped so that Markdown renders it literally."""
    return re.sub(r"[\\`*_\[\]<>&~$]", r"\\\g<0>", " ".join(text.split()))
