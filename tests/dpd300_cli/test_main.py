import os
import resource
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "dpd300_cli"]


@pytest.mark.parametrize("argument", ["--help", "methods"])
def test_a_closed_pipe_prints_no_error(argument):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with os.fdopen(write_descriptor) as pipe:
        environment = os.environ | {"PYTHONUNBUFFERED": ""}
        process = subprocess.run(
            [*COMMAND, argument], stdout=pipe, stderr=subprocess.PIPE, env=environment, check=False
        )
    assert (process.returncode, process.stderr) == (141, b"")


@pytest.mark.parametrize("command", ["export", "relabel", "build"])
def test_a_write_that_exceeds_the_available_space_names_the_path(command, cli, home, tiny_release):
    (home / "labels.csv").write_text("id,category\n12,non-human")
    arguments = {
        "export": ["export", "--out", home / "out"],
        "relabel": ["admin", "relabel", home / "labels.csv"],
        "build": ["build", tiny_release],
    }[command]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        message = cli(home, *arguments, fails=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert message.startswith(f"error: Cannot write {home}/")
    assert "partial" not in message
