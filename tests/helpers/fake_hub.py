"""A fake of the Hugging Face Hub's API, written from the source of `huggingface_hub`."""

import base64
import json
import re
import subprocess
from collections import defaultdict
from contextlib import contextmanager
from urllib.parse import urlsplit

from tests.helpers.fake_server import run_fake_server
from tests.helpers.server import COMMAND


class FakeHub:
    """Repositories are keyed as `TYPE/OWNER/NAME`, such as `datasets/lab/bench`."""

    def __init__(self):
        self.is_private, self.files, self.volumes, self.url = {}, defaultdict(dict), None, None

    def __call__(self, method, path, body):
        path = urlsplit(path).path
        if path == "/api/validate-yaml":
            return {}
        if path == "/api/repos/create":
            request = json.loads(body)
            return self._create_repo(f"{request['type']}s/{request['organization']}/{request['name']}", request)
        repo, action = re.fullmatch(r"/api/(\w+/[\w-]+/[\w-]+)/?(\w*).*", path).groups()
        match action:
            case "" if method == "POST":
                return self._create_repo(repo, json.loads(body))
            case "" | "revision":
                metadata = {"sha": "0" * 40, "createdAt": "2030-01-01T00:00:00.000Z", "size": 0, "totalFiles": 0}
                return {"id": repo.partition("/")[2], "private": self.is_private[repo], **metadata}
            case "tree":
                return [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in self.files[repo]]
            case "preupload":
                modes = {"uploadMode": "regular", "shouldIgnore": False}
                return {"files": [{"path": file["path"], **modes} for file in json.loads(body)["files"]]}
            case "commit":
                self._apply_commit(self.files[repo], map(json.loads, body.splitlines()))
                return {"commitUrl": f"{self.url}/{repo}/commit/{'0' * 40}", "commitOid": "0" * 40}
            case "settings":
                self.is_private[repo] = json.loads(body)["visibility"] == "private"
            case "volumes":
                self.volumes = json.loads(body)["volumes"]
        return {}

    def publish(self, home, *options):
        """Run `dpd300 publish lab/bench` with `options` in the workspace `home`, against this fake."""
        env = {"HF_ENDPOINT": self.url, "HF_TOKEN": "hf_fake", "HF_HUB_DISABLE_XET": "1"}
        env |= {"DPD300_HOME": str(home), "HOME": str(home)}
        command = [*COMMAND, "publish", "lab/bench", *options]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    def _create_repo(self, repo, request):
        status = 409 if repo in self.is_private else 200
        self.is_private.setdefault(repo, request.get("visibility") == "private")
        return status, {"url": f"{self.url}/{repo}"}

    def _apply_commit(self, files, operations):
        for operation in operations:
            if operation["key"] == "file":
                files[operation["value"]["path"]] = base64.b64decode(operation["value"]["content"])
            elif operation["key"] == "deletedFile":
                del files[operation["value"]["path"]]


@contextmanager
def run_fake_hub():
    hub = FakeHub()
    with run_fake_server(hub) as hub.url:
        yield hub
