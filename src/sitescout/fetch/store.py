"""The snapshot store: downloads that are never deleted or overwritten.

A snapshot is the folder PROVIDER/DATE-QUERYHASH-N, which holds `manifest.json` and its files. It
is built under a hidden name and renamed, so one that is visible is complete. Snapshots are found
by the query in their manifest, never by name, and by whether their area covers the one wanted.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from sitescout.errors import InputError
from sitescout.fetch import services

if TYPE_CHECKING:
    import shapely

FORMAT = 1
MANIFEST = "manifest.json"
_KEYS = {"source", "query", "date", "fetched", "licence", "credit", "files", "sha256", "checksum"}
_KEYS |= {"read_as", "notes", "area"}
Query = dict[str, Any]


@dataclass(frozen=True)
class Download:
    """What a fetch has put in the folder that it was given."""

    files: list[str]
    """The names of the files to read. Any others are their sidecars."""
    date: str
    """Of the data: a year, a month or a day."""
    read_as: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    manifest: dict[str, Any]

    @property
    def files(self) -> list[Path]:
        return [self.folder / name for name in self.manifest["files"]]

    @property
    def area(self) -> "shapely.Geometry | None":
        """In WGS84; None for a whole file."""
        import shapely

        return shapely.from_wkt(self.manifest["area"])

    def covers(self, area: "shapely.Geometry | None") -> bool:
        """None asks for a whole file."""
        own = self.area
        return own is None or (area is not None and bool(own.covers(area)))

    def verify(self) -> None:
        for name, checksum in self.manifest["sha256"].items():
            file = self.folder / name
            if not file.is_file() or _sha256(file) != checksum:
                raise InputError(
                    f"{file} is missing or has changed since it was fetched. Restore it from a "
                    f"backup, or move {self.folder} out of the store to fetch it again"
                )


@dataclass(frozen=True)
class Store:
    root: Path

    def find(self, provider: str, query: Query) -> list[Snapshot]:
        """The snapshots that answer a query: exact ones first, then by age, which never changes."""
        folders = (self.root / provider).glob(f"[!.]*/{MANIFEST}")
        snapshots = [_open(manifest) for manifest in folders]
        answers = [one for one in snapshots if _answers(one.manifest["query"], query)]
        return sorted(
            answers, key=lambda one: (one.manifest["query"] != query, one.manifest["fetched"])
        )

    def covering(
        self, provider: str, query: Query, area: "shapely.Geometry | None"
    ) -> Snapshot | None:
        return next((one for one in self.find(provider, query) if one.covers(area)), None)

    @contextmanager
    def lock(self, provider: str) -> Iterator[None]:
        """Keep other jobs from fetching the same thing at the same time."""
        try:
            (self.root / provider).mkdir(parents=True, exist_ok=True)
            with FileLock(self.root / provider / ".lock"):
                yield
        except OSError as error:
            raise InputError(
                f"can't write {error.filename or self.root}: {error.strerror}. Check the disk's "
                "free space and the folder's rights; `fetch.snapshots` moves the store"
            ) from None

    def add(
        self,
        provider: str,
        query: Query,
        area: "shapely.Geometry | None",
        fetch: Callable[[Path], Download],
    ) -> Snapshot:
        """Store what `fetch` writes for an area in WGS84. Call it under `lock`."""
        partial = self.root / provider / ".partial"
        shutil.rmtree(partial, ignore_errors=True)  # left by a job that was killed
        partial.mkdir(parents=True)
        try:
            manifest = _describe(provider, query, area, fetch(partial), partial)
            text = json.dumps(manifest, ensure_ascii=False, indent=1)
            (partial / MANIFEST).write_text(text, encoding="utf-8")
            for file in partial.iterdir():
                # On the disk before the rename, or a power cut could leave a hollow snapshot.
                with file.open("r+b") as stream:
                    os.fsync(stream.fileno())
                file.chmod(file.stat().st_mode & 0o444)
            stem = f"{manifest['date']}-{digest(query)[:10]}"
            number = 1
            while (folder := partial.with_name(f"{stem}-{number}")).exists():
                number += 1
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        return Snapshot(folder, manifest)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _answers(stored: Query, wanted: Query) -> bool:
    """Equal, but that more `classes` answer for fewer."""
    same = {**stored, "classes": None} == {**wanted, "classes": None}
    return same and set(stored.get("classes", ())) >= set(wanted.get("classes", ()))


def _describe(
    provider: str, query: Query, area: "shapely.Geometry | None", download: Download, folder: Path
) -> dict[str, Any]:
    checksums = {file.name: _sha256(file) for file in sorted(folder.iterdir())}
    about = services.PROVIDERS[provider]
    return {
        "format": FORMAT,
        "source": about.title,
        "query": query,
        "date": download.date,
        "fetched": datetime.now(UTC).isoformat(timespec="microseconds"),
        "licence": about.licence,
        "credit": about.credit,
        "files": download.files,
        "sha256": checksums,
        "checksum": digest(checksums),
        "read_as": download.read_as,
        "notes": download.notes,
        "area": None if area is None else area.wkt,
    }


def _open(path: Path) -> Snapshot:
    try:
        manifest = json.loads(path.read_bytes())
        newer = manifest["format"] > FORMAT
        if not newer and not manifest.keys() >= _KEYS:
            raise KeyError
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} is damaged. Restore it from a backup, or move its folder out of the store"
        ) from None
    if newer:
        raise InputError(f"{path} was written by a later release; upgrade sitescout to read it")
    return Snapshot(path.parent, manifest)


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
