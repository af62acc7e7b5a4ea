"""Jobs that kill their worker process if the upload contains a marker.

A worker imports `jobs` without the test's patches, so there these functions call the real ones.
"""

import os
import signal

from eval_server.workers import jobs

VALIDATION_MARKER = "crash in validation"
SCORING_MARKER = "crash in scoring"


def kill_own_process():
    os.kill(os.getpid(), signal.SIGKILL)


def validate_upload(workspace, upload_path, *options):
    if VALIDATION_MARKER.encode() in upload_path.read_bytes():
        kill_own_process()
    return jobs.validate_upload(workspace, upload_path, *options)


def measure_upload(workspace, upload_path, *options):
    if SCORING_MARKER.encode() in upload_path.read_bytes():
        kill_own_process()
    return jobs.measure_upload(workspace, upload_path, *options)
