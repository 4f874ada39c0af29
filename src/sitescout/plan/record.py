"""The record of a run: its config, versions and input checksums."""

import json
import platform
from datetime import UTC, datetime
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from sitescout.fetch.urls import public
from sitescout.plan.checksums import checksum
from sitescout.plan.inputs import Plan
from sitescout.plan.requests import plan_request

RUNS = Path("results", "runs")


class RunRecord:
    """Written when work starts, so that a killed run has one too, and again when it ends."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.started = plan, datetime.now(UTC)

    def write(self, outcome: str) -> None:
        requests = [
            plan_request(self.plan, city, name, edition)
            for city in self.plan.cities
            for name, edition in self.plan.editions(city)
        ]
        receipts = {file for one in requests for file in one.receipts if file.endswith(".json")}
        record = {
            "started": self.started.isoformat(timespec="seconds"),
            "outcome": outcome,
            "config": _without_secrets(self.plan.project.model_dump(mode="json")),
            "inputs": {file: checksum(file) for one in requests for file in one.own_files},
            "snapshots": {
                file: json.loads(Path(file).read_bytes())["checksum"]
                for file in sorted(receipts)
                if outcome == "finished" and Path(file).exists()
            },
            "python": platform.python_version(),
            "packages": dict(sorted((one.name, one.version) for one in distributions())),
        }
        RUNS.mkdir(parents=True, exist_ok=True)
        draft = RUNS / ".draft"
        draft.write_text(json.dumps(record, indent=1))
        draft.replace(RUNS / f"{self.started:%Y-%m-%dT%H%M%S.%f}.json")


def _without_secrets(value: Any) -> Any:
    """An address may hold a password or a token."""
    if isinstance(value, dict):
        return {key: _without_secrets(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_secrets(item) for item in value]
    return public(value) if isinstance(value, str) and "://" in value else value
