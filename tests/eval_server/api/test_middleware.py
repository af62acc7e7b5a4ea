import pytest

from tests.helpers.files import make_submission_zip


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "rebound.example.org"},
        {"X-Forwarded-For": "203.0.113.5"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
    ],
)
def test_a_local_server_refuses_other_sites_and_proxies(local_server, headers):
    assert local_server.post("/api/submissions", headers=headers).status_code == 403
    assert local_server.get("/data/images/1.png", headers=headers).status_code == 403


def test_the_servers_own_origin_is_accepted(local_server):
    assert local_server.get("/data/images/1.png", headers={"Origin": local_server.url}).status_code == 200


def test_gradios_upload_route_is_blocked(local_server):
    assert local_server.post("/gradio_api/upload", files={"files": b"x"}).status_code == 404


@pytest.fixture(scope="module")
def private_files(local_server, tiny_release):
    entry = local_server.score(make_submission_zip(tiny_release, 91), "private work")
    private_directory = next((local_server.home / ".dpd300").glob("*/ground-truth")).parent
    return private_directory / "ground-truth/1.png", private_directory / "submissions" / entry["id"] / "upload.zip"


@pytest.mark.parametrize(
    "prefix", ["/gradio_api/file=", "/gradio_api/file/", "/file=", "/files/", "/static/", "/assets/", "/data/images/"]
)
def test_no_file_route_serves_the_ground_truth_or_an_upload(local_server, private_files, prefix):
    for path in private_files:
        traversal = "..%2F" * 12 + str(path).replace("/", "%2F")
        for url in (prefix + str(path), prefix + traversal):
            assert path.read_bytes()[:200] not in local_server.get(url).content, url
