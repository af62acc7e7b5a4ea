"""The files of a Docker Space that runs the server, and of the private repository that it is seeded from."""

import importlib.metadata
import re
import shutil
from pathlib import Path

import yaml

import dpd300
from dpd300.dataset.card import read_card_template
from dpd300.workspace import Workspace
from eval_server.auth.api_keys import generate_api_key, hash_api_key
from eval_server.settings import Settings
from eval_server.storage.backup import write_backup

SEED_MOUNT_PATH = "/seed"
STORAGE_MOUNT_PATH = "/data"
SETTINGS_FILENAME = "settings.json"
KEY_HASH_FILENAME = "organiser.sha256"

_PORT = 7860
_PACKAGES = ("dpd300", "baselines", "eval_server", "dpd300_cli")
# In a checkout, dpd300/ also holds the built dataset, so a package's directory is never copied as a whole.
_SOURCE_PATTERNS = ("**/*.py", "**/*.html", "**/*.jinja", "ui/static/*", "report/*.csv", "sample_photos/**/*.*")
_DOCKERFILE = f"""\
FROM python:3.15-slim
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
RUN useradd --create-home --uid 1000 user
USER user
COPY --chown=user code /home/user/code
WORKDIR /home/user/code
# Only Hugging Face's proxy can reach the container, so its X-Forwarded-For header is trusted.
ENV FORWARDED_ALLOW_IPS=*
CMD ["python", "-m", "eval_server.deployment.space_main", "{SEED_MOUNT_PATH}", "{STORAGE_MOUNT_PATH}", "{_PORT}"]
"""


def write_space_repository(output_directory: Path, repo_id: str, settings: Settings) -> None:
    """Write the Space `repo_id`, which serves with `settings`, to `output_directory`. It has no dataset or secret."""
    source_root, code_directory = Path(dpd300.__file__).parents[1], output_directory / "code"
    for path in {*(source_root / package).glob(pattern) for package in _PACKAGES for pattern in _SOURCE_PATTERNS}:
        target = code_directory / path.relative_to(source_root)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    settings.write(code_directory / SETTINGS_FILENAME)
    header = {"title": repo_id.partition("/")[2], "sdk": "docker", "app_port": _PORT, "hf_oauth": True}
    text_files = {
        "README.md": f"---\n{yaml.safe_dump(header)}---\n\nThe image de-photobombing benchmark's leaderboard.\n",
        "Dockerfile": _DOCKERFILE,
        "requirements.txt": _format_pinned_requirements(),
        "code/DATASET_CARD.md": read_card_template(),
    }
    for filename, text in text_files.items():
        (output_directory / filename).write_text(text, encoding="utf-8")


def write_seed_repository(output_directory: Path, workspace: Workspace) -> str:
    """Write a backup of `workspace`, with its ground truth, to `output_directory`. Returns a new organiser's key."""
    output_directory.mkdir(mode=0o700)
    write_backup(workspace, output_directory / f"{workspace.read_manifest().fingerprint}.tar")
    organiser_key = generate_api_key()
    (output_directory / KEY_HASH_FILENAME).write_text(hash_api_key(organiser_key))
    return organiser_key


def _format_pinned_requirements() -> str:
    """Pin each dependency to its installed version, without a local label such as `+cpu`."""
    names = [re.split(r"[^\w.-]", requirement)[0] for requirement in importlib.metadata.requires("dpd300") or []]
    return "".join(f"{name}=={importlib.metadata.version(name).partition('+')[0]}\n" for name in names)
