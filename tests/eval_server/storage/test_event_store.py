import json
import math
import tarfile

import pytest

from eval_server.storage.entries import SubmissionMetadata
from eval_server.storage.event_store import FIRST_EVENT_FILENAME, EventStore, UnreadableEventError
from eval_server.storage.events import EVENT_TYPES, Event, HiddenEvent, ReceivedEvent, SummarizedEvent
from tests.helpers.files import ROOT, read_files


@pytest.fixture(scope="module")
def format_1_event_paths(tmp_path_factory):
    directory = tmp_path_factory.mktemp("format-1")
    with tarfile.open(ROOT / "tests/fixtures/format-1/workspace.tar.xz") as archive:
        archive.extractall(directory, filter="data")
    return list(directory.glob(".dpd300/*/submissions/*/*.json"))


@pytest.fixture
def entry_id(tmp_path):
    """The id of the only entry of a store in `tmp_path`."""
    store = EventStore(tmp_path)
    with store.reserve_entry_id() as entry_id:
        store.get_upload_path(entry_id).write_bytes(b"zip")
        metadata = SubmissionMetadata(name="Łódź", links=["https://example.org"], origin={"seed": 0})
        store.add_entry(entry_id, ReceivedEvent.from_metadata(metadata, content_hash="pixels", arrival_time=1.5))
    return entry_id


def test_every_event_type_is_registered():
    assert set(EVENT_TYPES.values()) == set(Event.__subclasses__())


def test_every_event_of_format_1_is_written_back_with_the_same_content(format_1_event_paths, tmp_path):
    def read_canonical_json(path):
        return json.dumps(json.loads(path.read_bytes()), sort_keys=True)

    event_types = {**EVENT_TYPES, "received": ReceivedEvent}
    assert format_1_event_paths
    for path in format_1_event_paths:
        event_types[path.stem.partition("-")[2]].read(path).write(tmp_path / "event.json")
        assert read_canonical_json(tmp_path / "event.json") == read_canonical_json(path), path.name


def test_a_new_store_has_the_state_of_the_previous_one(entry_id, tmp_path):
    entry = EventStore(tmp_path).append_event(entry_id, HiddenEvent())
    assert (entry.name, entry.is_hidden) == ("Łódź", True)
    assert EventStore(tmp_path).list_entries() == [entry]


def test_a_read_only_store_changes_no_file(entry_id, tmp_path):
    (tmp_path / "unacknowledged").mkdir()
    files_before = read_files(tmp_path)
    assert EventStore(tmp_path, writable=False).append_event(entry_id, HiddenEvent()).is_hidden
    assert read_files(tmp_path) == files_before
    assert (tmp_path / "unacknowledged").exists()


def test_a_nan_score_is_not_stored(entry_id, tmp_path):
    result = {
        "benchmark": {"name": "tiny", "fingerprint": "0"},
        "protocol": {"version": 1, "features": "fid", "weights_sha256": "0"},
        "resized": False,
        "slices": {"all": {"n": 1, "psnr": math.nan}},
        "intervals": {},
    }
    store = EventStore(tmp_path)
    with pytest.raises(ValueError, match="not JSON compliant"):
        store.append_event(entry_id, SummarizedEvent(results={"key": result}))
    assert store.find_entry(entry_id).results == {}


@pytest.mark.parametrize(
    ("filename", "content", "expected_text"),
    [
        ("0002-hidden.json", '{"at": 1', "Invalid JSON"),
        ("0002-failed.json", '{"at": 1}', "error: Field required"),
        ("0002-teleported.json", "{}", "from a newer dpd300"),
        (FIRST_EVENT_FILENAME, '{"format": 2}', "from a newer dpd300"),
    ],
)
def test_an_unreadable_event_is_named_with_the_reason(entry_id, tmp_path, filename, content, expected_text):
    (tmp_path / entry_id / filename).write_text(content)
    with pytest.raises(UnreadableEventError, match=f"{filename} cannot be read.*{expected_text}"):
        EventStore(tmp_path)
