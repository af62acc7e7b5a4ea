"""Publishing the dataset, and optionally the server as a Space, on the Hugging Face Hub."""

import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import HfApi, Volume

from dpd300.dataset.parquet import PublicDataset
from dpd300.errors import BenchmarkError
from dpd300.evaluation.scorer import Scorer
from dpd300.workspace import Workspace
from eval_server.deployment import space
from eval_server.settings import Settings


@dataclass(frozen=True)
class Publication:
    repo_id: str
    """OWNER/NAME, for both the dataset and the Space."""
    is_public: bool = False
    space_settings: Settings | None = None
    """None publishes the dataset only."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", self.repo_id, re.ASCII):
            raise BenchmarkError(f"{self.repo_id} is not OWNER/NAME, such as my-lab/dpd300")

    def write_repositories(self, workspace: Workspace, output_directory: Path) -> str | None:
        """Write the files that publishing `workspace` uploads, one subdirectory of `output_directory` per repository.

        Returns the organiser's key of the Space, if there is one.
        """
        if output_directory.exists() and any(output_directory.iterdir()):
            raise BenchmarkError(f"{output_directory} is not empty; give a new directory")
        # `Scorer` raises if the workspace lacks the ground truth, which a Space needs.
        dataset = Scorer(workspace).dataset if self.space_settings else PublicDataset(workspace)
        parquet_path = output_directory / "dataset" / dataset.manifest.data_file
        parquet_path.parent.mkdir(parents=True)
        shutil.copyfile(dataset.path, parquet_path)
        card = workspace.card_path.read_text(encoding="utf-8")
        card = re.sub(r'load_dataset\("dpd300"(.*\)).*', rf'load_dataset("{self.repo_id}"\1', card)
        (output_directory / "dataset" / "README.md").write_text(card, encoding="utf-8")
        if not self.space_settings:
            return None
        space.write_space_repository(output_directory / "space", self.repo_id, self.space_settings)
        return space.write_seed_repository(output_directory / "private", workspace)

    def publish(self, workspace: Workspace) -> str | None:
        """Upload `workspace` to the Hub. Returns the organiser's key of the Space, if there is one."""
        with tempfile.TemporaryDirectory() as directory:
            organiser_key = self.write_repositories(workspace, Path(directory))
            try:
                hub = HfApi()
                self._create_repositories(hub)
                self._upload_repositories(hub, Path(directory))
            except BenchmarkError:
                raise
            except Exception as error:  # The Hub's message says whether the network, token, plan or quota failed.
                raise BenchmarkError(
                    f"Publishing failed: {error}\nIt needs `hf auth login` with a token that may write to "
                    f"{self.repo_id.partition('/')[0]}, and a Space needs a paid plan. Running it again is safe."
                ) from error
        return organiser_key

    @property
    def _seed_id(self) -> str:
        return f"{self.repo_id}-private"

    @property
    def _bucket_id(self) -> str:
        return f"{self.repo_id}-storage"

    def _create_repositories(self, hub: HfApi) -> None:
        """`private=True` does not change a repository that already exists, so each one's visibility is checked."""
        for repo_id in [self.repo_id, self._seed_id] if self.space_settings else [self.repo_id]:
            hub.create_repo(repo_id, repo_type="dataset", private=True, exist_ok=True)
            if repo_id == self._seed_id or not self.is_public:
                _require_private(hub.repo_info(repo_id, repo_type="dataset").private, f"dataset {repo_id}")
        if self.space_settings:
            hub.create_bucket(self._bucket_id, private=True, exist_ok=True)
            _require_private(hub.bucket_info(self._bucket_id).private, f"bucket {self._bucket_id}")
            hub.create_repo(self.repo_id, repo_type="space", space_sdk="docker", private=True, exist_ok=True)

    def _upload_repositories(self, hub: HfApi, directory: Path) -> None:
        def upload_directory(name: str, repo_id: str, repo_type: str, stale_pattern: str) -> None:
            hub.upload_folder(
                repo_id=repo_id, repo_type=repo_type, folder_path=directory / name, delete_patterns=stale_pattern
            )

        upload_directory("dataset", self.repo_id, "dataset", "data/test-*.parquet")
        if self.space_settings:
            upload_directory("private", self._seed_id, "dataset", "*.tar")
            volumes = [
                Volume(type="dataset", source=self._seed_id, mount_path=space.SEED_MOUNT_PATH),
                Volume(type="bucket", source=self._bucket_id, mount_path=space.STORAGE_MOUNT_PATH),
            ]
            hub.set_space_volumes(self.repo_id, volumes)
            upload_directory("space", self.repo_id, "space", "code/*")
        if self.is_public:
            for repo_type in ("dataset", "space") if self.space_settings else ("dataset",):
                hub.update_repo_settings(self.repo_id, repo_type=repo_type, private=False)


def _require_private(is_private: bool | None, description: str) -> None:
    if is_private is not True:
        raise BenchmarkError(
            f"The {description} is public, so nothing was sent. Make it private, or choose another name."
        )
