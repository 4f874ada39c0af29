"""A source ready to read: its files, its settings and its quality record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from sitescout.config.sources import Source
from sitescout.errors import InputError
from sitescout.fetch.services import HOW_TO_GET
from sitescout.sources.quality import Record
from sitescout.tables import read_json

S = TypeVar("S", bound=Source, covariant=True)
T = TypeVar("T", bound=Source)

CREDITS = {
    "osm": ("© OpenStreetMap contributors", "ODbL 1.0"),
    "overture": ("Overture Maps Foundation", "CDLA Permissive 2.0"),
    "landscan": ("LandScan, Oak Ridge National Laboratory", "CC BY 4.0"),
}


@dataclass
class OpenFeed(Generic[S]):
    paths: list[Path]
    source: S
    record: Record
    companions: dict[str, list[Path]] = field(default_factory=dict)
    """The files of a layer's `join` and `cloud_free`."""

    def credit_to(self, product: str) -> None:
        """Name the product that the file turned out to be, unless the config says otherwise."""
        credit, licence = CREDITS.get(product, (None, None))
        self.record.source = self.record.source or product
        self.record.credit = self.record.credit or credit
        self.record.licence = self.record.licence or licence


def open_feed(name: str, source: T, *paths: str | Path) -> OpenFeed[T]:
    """A feed of local files; by default, the source's own `file`."""
    files = [Path(path) for path in paths or [str(source.file)]]
    for file in files:
        _check_exists(file, source.source)
    names = ", ".join(file.name for file in files[:3]) + (", …" if len(files) > 3 else "")
    record = Record(name, names, credit=source.credit, licence=source.licence, date=source.date)
    feed = OpenFeed(files, source, record)
    if source.source:
        feed.credit_to(source.source)
    return feed


def open_feeds(
    schema: type[T], request: Mapping[str, Any], files: Sequence[str]
) -> list[OpenFeed[T]]:
    """The feeds of a `sitescout.plan.requests.Request`, with receipts resolved."""
    feeds = []
    for wanted in request["feeds"]:
        # A file that is there is given by its position, a missing one by its path.
        paths = {
            role: Path(files[at] if isinstance(at, int) else at)
            for role, at in wanted["files"].items()
        }
        receipts = {role: _read_receipt(paths[role]) for role in wanted["fetched"]}
        found = {
            role: [Path(file) for file in receipts[role]["files"]] if role in receipts else [path]
            for role, path in paths.items()
        }
        receipt = receipts.get("file", {})
        settings = {key: receipt[key] for key in ("credit", "licence", "date") if receipt.get(key)}
        settings |= wanted["settings"] | receipt.get("read_as", {}) | {"file": paths["file"].name}
        if "join" in paths:
            settings["join"] = settings["join"] | {"file": paths["join"].name}
        source = schema.model_validate(
            {k: settings[k] for k in settings.keys() & schema.model_fields}
        )
        feed = open_feed(request["name"], source, *found.pop("file"))
        feed.companions = found
        for companion in found.values():
            _check_exists(companion[0], None)
        feed.record.source = receipt.get("source") or feed.record.source
        feed.record.notes += receipt.get("notes", [])
        feeds.append(feed)
    return feeds


def _read_receipt(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"this input is not downloaded yet ({path}); run the workflow first")
    receipt = read_json(path)
    for file in receipt["files"]:
        if not Path(file).exists():
            raise InputError(
                f"the snapshot {file} is gone; restore it, or delete {path} to fetch it again"
            )
    return receipt


def _check_exists(path: Path, product: str | None) -> None:
    if path.is_dir() and path.suffix.lower() != ".gdb":
        raise InputError(f"{path} is a folder; name the file in it, or a list of its files")
    if not path.exists():
        fix = HOW_TO_GET.get(product or "", "paths are relative to the config file")
        raise InputError(f"there is no file {path}; {fix}")
