"""Exceptions whose messages are shown to the user."""


class BenchmarkError(Exception):
    """An error that the user can correct. The message names the item, the cause and the fix."""


class SubmissionError(BenchmarkError):
    """A submission cannot be scored. The message lists every problem."""


class DamagedDataError(BenchmarkError):
    """A stored or downloaded file of the benchmark is missing or damaged. A server's callers are not at fault."""
