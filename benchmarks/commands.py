"""Seconds and peak memory of each command, as a whole process.

    python benchmarks/commands.py RELEASE|--sample NEW_WORKSPACE [COMMAND...]

The commands run in order, and later ones use what earlier ones leave.
"""

import os
import sys
from pathlib import Path

from timing import DPD300, time_process

_LOAD = "import datasets; rows = datasets.load_dataset('dpd300', split='test'); assert sum(1 for _ in rows)"


def main(source: str, home: Path, command_names: list[str]) -> None:
    release = source if source == "--sample" else Path(source).resolve()
    commands: dict[str, tuple[object, ...]] = {
        "--help": ("--help",),
        "methods": ("methods",),
        "build": ("build", release, "--features", "torchvision"),
        "export": ("export", "--out", "export"),
        "run": ("run", "fm", "--out", "out"),
        "check": ("check", "out/fm"),
        "pack": ("pack", "out/fm", "--out", "fm.zip"),
        "score": ("score", "fm.zip"),
        "compare": ("compare", "out/fm", "export/images"),
        "report": ("report", "out/fm", "--out", "report"),
        "backup": ("admin", "backup", "--out", "backup.tar"),
        "publish": ("publish", "lab/benchmark", "--dry-run", "published"),
    }
    home.mkdir(parents=True, exist_ok=True)
    os.environ |= {"DPD300_HOME": str(home.resolve()), "HF_DATASETS_CACHE": str(home.resolve() / "datasets")}
    for name in command_names or [*commands, "load_dataset"]:
        command = (sys.executable, "-c", _LOAD) if name == "load_dataset" else (*DPD300, *commands[name])
        time_process(name, *command, cwd=home)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
