"""What a server takes, and how it says no. docs/server.md lists the same numbers."""

from dpd300.errors import BenchmarkError

MB = 2**20

UPLOAD_BYTES = 4096 * MB
DEMO_BYTES = 64 * MB
ADMIN_BYTES = 16 * MB
OTHER_BYTES = 1 * MB
SPARE_DISK_BYTES = 256 * MB

UPLOADS_AT_ONCE = 16
QUEUE_LENGTH = 200
BODY_SILENCE_SECONDS = 60
CHECK_SILENCE_SECONDS = 60
SCORING_SILENCE_SECONDS = 300
# LPIPS of one very large picture takes minutes on a CPU, and so can a learned baseline.
SLOW_SILENCE_SECONDS = 1800

NAME_LENGTH = 80
DESCRIPTION_LENGTH = 1000
LINKS = 5
LINK_LENGTH = 300

DEMO_SECONDS = 180
DEMO_REQUESTS_AT_ONCE = 6
DEMO_REQUESTS_PER_HOUR = 600
COMPARISONS_AT_ONCE = 4


class Refusal(BenchmarkError):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status
