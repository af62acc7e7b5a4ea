"""The entry point of a Space: `python -m eval_server.deployment.space_main SEED STORAGE PORT`."""

import os
import sys
from pathlib import Path

from dpd300.workspace import Workspace
from eval_server.auth.api_keys import ApiKeyStore
from eval_server.deployment.space import KEY_HASH_FILENAME, SETTINGS_FILENAME
from eval_server.settings import Settings
from eval_server.storage.backup import restore_backup

# Each worker process imports this module again, and does not need the server.
lazy from eval_server.main import run_server


def start_space(seed_directory: Path, storage_directory: Path, port: int) -> None:
    """Serve the benchmark that is backed up in `seed_directory` on `port`, from a workspace in `storage_directory`."""
    (backup_path,) = seed_directory.glob("*.tar")
    # Each fingerprint is restored only once, so publishing again does not overwrite the teams' entries.
    workspace = Workspace.resolve(storage_directory / backup_path.stem)
    if workspace.find_manifest() is None:
        restore_backup(workspace, backup_path)
    ApiKeyStore(workspace).set_publisher_key((seed_directory / KEY_HASH_FILENAME).read_text().strip())
    host = "0.0.0.0" if os.environ.get("SPACE_ID") else "127.0.0.1"
    run_server(workspace, Settings.read(Path(SETTINGS_FILENAME)), host=host, port=port)


if __name__ == "__main__":
    start_space(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
