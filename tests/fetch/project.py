"""A project that fetches and reads in this process, as the workflow's jobs would."""

from dataclasses import dataclass
from pathlib import Path

from sitescout.config.load import check_config
from sitescout.fetch.areas import Extent
from sitescout.fetch.obtain import obtain
from sitescout.plan.fetches import order_for, store_of, whole_urls
from sitescout.plan.inputs import Plan
from sitescout.plan.requests import plan_request
from sitescout.sources.reading import read_request
from sitescout.tables import write_json

QUICK = {"retry_wait_s": 0, "retries": 2, "amap_requests_per_second": 1e6}


def plan_for(folder, fetch=(), **city):
    city = {"years": [2022], "pois": {"source": "osm"}, "target": {"category": "cafe"}} | city
    return Plan(check_config({"cities": {"town": city}, "fetch": QUICK | dict(fetch)}), folder)


@dataclass
class Project:
    plan: Plan

    @property
    def snapshots(self):
        return sorted(path.parent for path in store_of(self.plan).root.glob("*/*/manifest.json"))

    @property
    def area(self):
        return self.read("boundary").area

    def fetch(self, name, year=None, part="0"):
        order = order_for(self.plan, "town", name, self._edition(name, year), part)
        extent = Extent.of(self.area) if order.clipped else None
        settings = self.plan.project.fetch
        return obtain(order, store_of(self.plan), settings, extent, whole_urls(self.plan))

    def read(self, name, year=None):
        request = plan_request(self.plan, "town", name, self._edition(name, year))
        for receipt in map(self.plan.folder.joinpath, request.receipts):
            receipt.parent.mkdir(parents=True, exist_ok=True)
            write_json(self.fetch(name, year, receipt.stem), receipt)
        files = [str(Path(self.plan.folder, file)) for file in request.files]
        return read_request(request.params, files, None if name == "boundary" else self.area)

    def _edition(self, name, year):
        return self.plan.edition("town", name, year or self.plan.cities["town"].years[-1])
