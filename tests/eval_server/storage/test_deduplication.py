from dataclasses import replace

import pytest

from eval_server.storage.deduplication import find_duplicate
from eval_server.storage.entries import Entry, SubmissionMetadata

ENTRY = Entry(id="1", name="first", team="team", arrival_time=0, content_hash="pixels")


@pytest.mark.parametrize(
    ("entry", "metadata", "content_hash", "is_duplicate"),
    [
        pytest.param(ENTRY, SubmissionMetadata(name="renamed", team="team"), "pixels", True, id="same team"),
        pytest.param(ENTRY, SubmissionMetadata(name="first", team="team"), "other", False, id="other pixels"),
        pytest.param(ENTRY, SubmissionMetadata(name="first", team="rival"), "pixels", False, id="other team"),
        pytest.param(
            replace(ENTRY, error="crashed"), SubmissionMetadata(name="first", team="team"), "pixels", False, id="failed"
        ),
        pytest.param(replace(ENTRY, team=""), SubmissionMetadata(name="first"), "pixels", True, id="no team"),
        pytest.param(replace(ENTRY, team=""), SubmissionMetadata(name="renamed"), "pixels", False, id="other name"),
        pytest.param(
            replace(ENTRY, team=""), SubmissionMetadata(name="first", kind="baseline"), "pixels", False, id="other kind"
        ),
    ],
)
def test_a_duplicate_has_the_same_pixels_and_author(entry, metadata, content_hash, is_duplicate):
    assert find_duplicate([entry], metadata, content_hash) == (entry if is_duplicate else None)
