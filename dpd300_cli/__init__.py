"""The `dpd300` command."""

import os
import sys
from collections.abc import Sequence

from dpd300.errors import BenchmarkError
from dpd300_cli.command_group import run_selected_command
from dpd300_cli.parser import make_parser
lazy from dpd300.io.atomic_write import DISK_FULL_ERRNOS

# A shell reports a process that a signal terminated as 128 plus the signal's number.
_INTERRUPTED_STATUS = 130
_BROKEN_PIPE_STATUS = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, which defaults to the process's arguments, and return the exit status."""
    try:
        try:
            run_selected_command(make_parser().parse_args(argv))
        finally:
            _flush_stdout()
    except BrokenPipeError:
        # The reader, such as `head`, has all that it needs.
        return _BROKEN_PIPE_STATUS
    except (BenchmarkError, OSError) as error:
        print(f"error: {_describe_error(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return _INTERRUPTED_STATUS
    return 0


def _flush_stdout() -> None:
    """Raise a write error now. Python would otherwise report it at exit, as an ignored exception."""
    try:
        print(end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        error.filename = "standard output"
        raise


def _describe_error(error: BenchmarkError | OSError) -> str:
    if isinstance(error, OSError) and error.errno in DISK_FULL_ERRNOS:
        target = error.filename2 or error.filename or "to the output, workspace or temporary directory"
        return f"Cannot write {target}: {os.strerror(error.errno)}. Free some space there, and run the command again."
    return str(error)
