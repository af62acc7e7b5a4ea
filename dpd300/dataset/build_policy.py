"""What a build inherits from the benchmark that is already installed, and when it may replace it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from dpd300.dataset.categories import Label, apply_corrections
from dpd300.dataset.parquet import PublicDataset
from dpd300.dataset.sources import ReleaseSource
from dpd300.errors import BenchmarkError
from dpd300.manifest import SAMPLE_NAME, Manifest, Origin
from dpd300.models.inception.weights import InceptionWeights, fetch_inception_weights
from dpd300.protocol import Protocol
from dpd300.text import format_count
from dpd300.workspace import StrPath, Workspace

MAX_NAME_LENGTH = 80


@dataclass(frozen=True)
class BuildPolicy:
    """The decisions of one build. A rebuild is a build whose fingerprint equals the installed benchmark's."""

    workspace: Workspace
    installed_manifest: Manifest | None
    """The workspace's manifest before the build, if it has one."""
    source: ReleaseSource
    fingerprint: str
    """The fingerprint of `source`."""

    @property
    def _inherited_manifest(self) -> Manifest | None:
        """The installed manifest in a rebuild, and otherwise None."""
        installed = self.installed_manifest
        return installed if installed and installed.fingerprint == self.fingerprint else None

    def select_origin(self) -> tuple[Origin, int | None]:
        """Return the origin and release version to record."""
        # The fingerprint proves that a local copy, such as a manually downloaded zip, is the same release.
        if (inherited := self._inherited_manifest) and self.source.origin == "local":
            return inherited.origin, inherited.release_version
        return self.source.origin, self.source.version

    def select_name(self, requested_name: str | None) -> str:
        """Return `requested_name`, else the installed name in a rebuild from a local copy, else the source's name.

        Raises:
            BenchmarkError: The name is reserved, or is not 1 to `MAX_NAME_LENGTH` printable characters.
        """
        inherited = self._inherited_manifest
        default_name = inherited.name if inherited and self.source.origin == "local" else self.source.name
        name = (requested_name or default_name).strip()
        if name.casefold() == SAMPLE_NAME and self.source.origin != "sample":
            raise BenchmarkError(f"The name {name!r} is reserved for the built-in sample; pass another with --name")
        if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
            raise BenchmarkError(
                f"The name {name!r} is invalid; pass --name with 1 to {MAX_NAME_LENGTH} printable characters"
            )
        return name

    def select_labels(self, ids: Iterable[str], corrections: dict[str, Label]) -> dict[str, Label]:
        """Return the label of each of `ids` that has one.

        With `corrections`, they take precedence over the labels installed before a rebuild, and those over the
        source's, so corrections accumulate across builds. Without any, the source's labels take precedence.
        """
        source_labels = self.source.release.labels
        labels = source_labels | apply_corrections(self._read_inherited_labels(), corrections or source_labels)
        return {id_: labels[id_] for id_ in ids if id_ in labels}

    def select_weights(self, features: StrPath | None) -> InceptionWeights:
        """Return the Inception weights for `features`: "fid", "torchvision", a file's path, or None for the default.

        The default is the installed weights in a rebuild, else "torchvision" for the sample, else "fid".

        Raises:
            BenchmarkError: The weights cannot be downloaded, or the file does not contain Inception weights.
        """
        if features:
            return fetch_inception_weights(str(features))
        if inherited := self._inherited_manifest:
            path = self.workspace.get_private_directory(self.fingerprint).get_weights_path(inherited.protocol)
            if path.exists():
                return InceptionWeights(path, inherited.protocol)
            return fetch_inception_weights(inherited.protocol["features"])
        return fetch_inception_weights("torchvision" if self.source.origin == "sample" else "fid")

    def check_replacement_allowed(self, *, replace: bool, protocol: Protocol | None = None) -> None:
        """Raise `BenchmarkError` if the build would replace a benchmark other than the sample without `replace`.

        `protocol` is the build's protocol. If it is None, only the images are compared.
        """
        replaced = self._find_replaced_manifest(protocol)
        if replaced is None or replaced.is_sample or replace:
            return
        difference = "uses different features" if self._inherited_manifest else "has different images"
        entries = format_count(self.count_removed_entries(protocol), "entry", "entries")
        raise BenchmarkError(
            f"The benchmark {replaced.name!r} in {self.workspace.home} {difference}. Pass --replace to replace it: "
            f"{entries} would be removed from the leaderboard, and its private directory would be kept."
        )

    def count_removed_entries(self, protocol: Protocol | None) -> int:
        """Return the number of scored entries that the build removes from the leaderboard.

        `protocol` is the build's protocol. If it is None, only the images are compared.
        """
        replaced = self._find_replaced_manifest(protocol)
        return self.workspace.get_private_directory(replaced.fingerprint).count_scored_entries() if replaced else 0

    def _find_replaced_manifest(self, protocol: Protocol | None) -> Manifest | None:
        """Return the installed manifest, unless its scores remain valid after the build."""
        if (inherited := self._inherited_manifest) and protocol in (None, inherited.protocol):
            return None
        return self.installed_manifest

    def _read_inherited_labels(self) -> dict[str, Label]:
        if self._inherited_manifest:
            # A rebuild is how a damaged data file is repaired, so it must not fail on one.
            with suppress(BenchmarkError):
                return PublicDataset(self.workspace).labels
        return {}
