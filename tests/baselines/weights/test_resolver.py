"""Downloads from a local server into a temporary cache, and weights in a user's directory."""

import dataclasses
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import gdown
import pytest

import baselines
from baselines import loader, registry
from baselines.metadata import WeightFile
from baselines.weights import resolver
from dpd300.errors import BenchmarkError
from tests.helpers.files import make_zip, write_files

CONTENT = b"hello world\n"
# The output of `git hash-object` for `CONTENT`.
GIT_BLOB_ID = "3b18e512dba79e4c8300dd08aeb37f8e728b8dad"


@pytest.fixture
def host(monkeypatch):
    """An HTTP server of `files`, which records `requests`, and overstates Content-Length by `missing_byte_count`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state = SimpleNamespace(files={"/g": CONTENT}, requests=[], missing_byte_count=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            body = state.files.get(self.path, b"No such file")
            self.send_response(200 if self.path in state.files else 404)
            self.send_header("Content-Length", str(len(body) + state.missing_byte_count))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        state.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield state
        server.shutdown()


def make_method(url, **fields):
    """Return CR-Fill with one weight file, `g.pth`, at `url`."""
    return dataclasses.replace(baselines.METHODS["crfill"], weights=(WeightFile("crfill", "g.pth", url, **fields),))


@pytest.mark.parametrize(
    "checksum", [{}, {"sha256": hashlib.sha256(CONTENT).hexdigest()}, {"git_blob_id": GIT_BLOB_ID}]
)
def test_file_is_downloaded_into_the_cache(host, cache_directory, checksum):
    assert resolver.fetch_weights(make_method(f"{host.url}/g", **checksum)) == [cache_directory / "crfill/g.pth"]
    assert (cache_directory / "crfill/g.pth").read_bytes() == CONTENT


def test_licence_is_printed_before_the_download_and_its_progress(host, capsys):
    resolver.fetch_weights(make_method(f"{host.url}/g"))
    notice, announcement, *progress = capsys.readouterr().err.splitlines()
    assert notice == "crfill is licensed under CC BY-NC 4.0. It is for non-commercial use only."
    assert announcement == f"Downloading g.pth from {host.url}/g"
    assert "100%" in "".join(progress)


def test_method_is_ready_after_the_download(host):
    method = make_method(f"{host.url}/g")
    assert not registry.is_ready(method)
    resolver.fetch_weights(method)
    assert registry.is_ready(method)


def test_cached_file_is_used_without_a_request_or_a_message(host, capsys):
    method = make_method(f"{host.url}/g")
    paths = resolver.fetch_weights(method)
    capsys.readouterr()
    assert resolver.fetch_weights(method) == paths
    assert (host.requests, capsys.readouterr().err) == (["/g"], "")


def test_only_the_named_member_of_a_zip_is_cached(host, cache_directory):
    host.files["/g.zip"] = make_zip({"model/deep/g.pth": CONTENT, "model/d.pth": b"other", "__MACOSX/._g.pth": b""})
    (path,) = resolver.fetch_weights(make_method(f"{host.url}/g.zip", served_as="zip", git_blob_id=GIT_BLOB_ID))
    assert path.read_bytes() == CONTENT
    assert [path.name for path in cache_directory.rglob("[!.]*")] == ["crfill", "g.pth"]


def test_file_is_selected_from_a_drive_folder_by_name(host, monkeypatch):
    listing = [SimpleNamespace(id="1", path="d.pth"), SimpleNamespace(id="2", path="places/g.pth")]
    monkeypatch.setattr(gdown, "download_folder", lambda url, **_: listing)
    host.files["/uc?id=2"] = CONTENT
    (path,) = resolver.fetch_weights(make_method(f"{host.url}/drive/folders/x", served_as="Drive folder"))
    assert path.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("body", "fields", "missing_byte_count", "reason"),
    [
        (None, {}, 0, "404 Client Error"),
        (CONTENT, {}, 5, "incomplete: .* announced 17 bytes"),
        (b"\n<!DOCTYPE html>Quota exceeded", {}, 0, "the host sent a web page"),
        (CONTENT, {"sha256": "0" * 64}, 0, "its SHA-256 is a948904f"),
        (CONTENT, {"git_blob_id": "0" * 40}, 0, f"its git blob id is {GIT_BLOB_ID}"),
        (CONTENT, {"served_as": "zip"}, 0, "not a zip"),
        (make_zip({"d.pth": CONTENT}), {"served_as": "zip"}, 0, "holds 0 files named g.pth"),
    ],
    ids=["missing", "truncated", "web page", "sha256", "git blob id", "not a zip", "missing member"],
)
def test_failed_download_leaves_no_file_and_gives_instructions(
    host, cache_directory, body, fields, missing_byte_count, reason
):
    host.files, host.missing_byte_count = {"/g": body} if body else {}, missing_byte_count
    with pytest.raises(BenchmarkError, match=reason) as exception_info:
        resolver.fetch_weights(make_method(f"{host.url}/g", **fields))
    assert f"{host.url}/g; save it as {cache_directory / 'crfill/g.pth'}" in str(exception_info.value)
    assert {path.name for path in (cache_directory / "crfill").iterdir()} <= {".lock"}


@pytest.fixture
def small_registry(host, monkeypatch):
    """Registers only `fm`, and a `crfill` that downloads from `host`."""
    methods = {"fm": baselines.METHODS["fm"], "crfill": make_method(f"{host.url}/g")}
    for module in (baselines, registry):
        monkeypatch.setattr(module, "METHODS", methods)


def find_row(table, name):
    (row,) = [line for line in table.splitlines() if line.startswith(f"{name} ")]
    return row.rstrip()


def test_methods_command_lists_missing_weights_without_downloading(host, small_registry, cli, tmp_path):
    table = cli(tmp_path, "methods")
    assert find_row(table, "fm").endswith(" none needed")
    assert find_row(table, "crfill").endswith(" missing")
    assert "dpd300 methods --fetch METHOD" in table
    assert host.requests == []


def test_methods_command_downloads_with_fetch(host, small_registry, cli, tmp_path):
    assert cli(tmp_path, "methods", "--fetch", "crfill").endswith(" here\n")
    assert host.requests == ["/g"]


def test_loading_downloads_the_weights_once_and_records_their_hash(host, small_registry, get_seeded_weights):
    checkpoint = host.files["/g"] = (get_seeded_weights("crfill") / "latest_net_G.pth").read_bytes()
    for _ in range(2):
        assert loader.load_method("crfill").origin["weights_sha256"] == {
            "g.pth": hashlib.sha256(checkpoint).hexdigest()
        }
    assert host.requests == ["/g"]


@pytest.fixture
def user_directory(tmp_path):
    names = "latest_net_G.pth", "tfill/latest_net_E.pth", "tfill/latest_net_T.pth", "tfill/latest_net_G.pth"
    return write_files(tmp_path / "weights", dict.fromkeys(names, b""))


def test_weights_are_found_in_the_user_directory(user_directory):
    assert resolver.find_weights(baselines.METHODS["crfill"], user_directory) == [user_directory / "latest_net_G.pth"]


def test_subdirectory_of_the_method_takes_precedence(user_directory):
    expected = [user_directory / f"tfill/latest_net_{network}.pth" for network in "ETG"]
    assert resolver.find_weights(baselines.METHODS["tfill_coarse"], user_directory) == expected


def test_file_missing_from_the_user_directory_is_named_and_not_downloaded(user_directory, cache_directory):
    with pytest.raises(BenchmarkError, match=r"needs:\n  - latest_net_G_Ref\.pth, from the Drive folder at https"):
        resolver.find_weights(baselines.METHODS["tfill_refined"], user_directory)
    assert not cache_directory.exists()
