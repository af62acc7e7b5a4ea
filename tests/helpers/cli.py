"""The `dpd300` command, run in this process."""

import io
import os
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

from dpd300_cli import main


def run_cli(home, *arguments, fails=False):
    """Run `dpd300` in the workspace `home` and check its exit status. Returns stdout, or stderr if it `fails`."""
    with (
        patch.dict(os.environ, DPD300_HOME=str(home)),
        redirect_stdout(io.StringIO()) as stdout,
        redirect_stderr(io.StringIO()) as stderr,
    ):
        status = main([str(argument) for argument in arguments])
    assert status == int(fails), stderr.getvalue()
    return (stderr if fails else stdout).getvalue()


def invite_team(home, team, *options):
    """Return a new API key for `team` in the workspace `home`."""
    return run_cli(home, "admin", "invite", team, *options).strip()
