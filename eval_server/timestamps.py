"""Conversion between Unix timestamps and the text that users type and read."""

from datetime import UTC, datetime

from eval_server.errors import InvalidInputError


def parse_time(text: str) -> float:
    """Return the Unix timestamp of `text`, in ISO 8601.

    The time zone is required, because the organiser's can differ from the server's.
    """
    try:
        parsed = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        parsed = None
    if parsed is None or parsed.tzinfo is None:
        raise InvalidInputError(
            f"Write {text!r} with its time and time zone, as 2030-06-30T23:59Z or 2030-06-30T23:59-12:00."
        )
    return parsed.timestamp()


def format_time(timestamp: float) -> str:
    """Return the Unix `timestamp` in UTC, truncated to the minute."""
    return f"{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%d %H:%M} UTC"
