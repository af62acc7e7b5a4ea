import pytest


@pytest.fixture(scope="module")
def document(public_server):
    return public_server.get("/openapi.json").raise_for_status().json()


def resolve_schema(document, body, media_type="application/json"):
    return document["components"]["schemas"][body["content"][media_type]["schema"]["$ref"].rpartition("/")[2]]


def test_the_upload_form_is_described(document):
    form = resolve_schema(document, document["paths"]["/api/submissions"]["post"]["requestBody"], "multipart/form-data")
    reading_fields = "resize", "paste", "crop", "pattern", "allow_mismatch"
    assert list(form["properties"]) == ["file", "name", "description", "links", "unlisted", *reading_fields, "baseline"]
    assert form["required"] == ["file", "name"]


@pytest.mark.parametrize("path", ["/api/health", "/api/leaderboard", "/api/team", "/data/manifest"])
def test_a_response_has_the_described_keys(document, local_server, path):
    schema = resolve_schema(document, document["paths"][path]["get"]["responses"]["200"])
    assert set(schema["properties"]) == set(local_server.get(path).json())


def test_a_leaderboard_row_has_the_required_keys(document, local_server):
    assert set(document["components"]["schemas"]["LeaderboardRow"]["required"]) == set(local_server.list_entries()[0])


def test_an_admin_action_is_described_by_its_json_keys(document):
    request = resolve_schema(document, document["paths"]["/api/admin/challenge"]["post"]["requestBody"])
    assert list(request["properties"]) == ["opens", "closes", "secret_share", "rules"]


def test_only_private_routes_ask_for_a_key(document):
    assert document["paths"]["/api/team"]["get"]["security"] == [{"ApiKey": []}]
    assert "security" not in document["paths"]["/api/leaderboard"]["get"]


@pytest.mark.parametrize("path", ["/docs", "/redoc"])
def test_there_is_no_documentation_page(public_server, path):
    assert public_server.get(path).status_code == 404
