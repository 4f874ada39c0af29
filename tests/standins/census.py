"""The Census Bureau's data API."""

import re

from tests.standins.server import WEB_PAGE, Reply, Service, as_json

KEY = "c0ffee5ec2e7c0ffee5ec2e7c0ffee5ec2e70000"


class Census(Service):
    """Serves a frame with a column for each variable and GEOID as its index."""

    def __init__(self, estimates, years):
        super().__init__()
        self.estimates, self.years = estimates, years

    def answer(self, request):
        if request.path == "/invalid_key.html":
            return Reply(WEB_PAGE)
        if request.query.get("key") != KEY:
            return Reply(status=302, headers={"Location": "/invalid_key.html"})
        if int(re.fullmatch(r"/(\d+)/acs/acs5", request.path)[1]) not in self.years:
            return Reply(WEB_PAGE, 404)
        if request.query["for"] == "us:1":
            return as_json([["NAME", "us"], ["United States", "1"]])
        codes = request.query["get"].split(",")
        if len(codes) > 50:
            return Reply(b"error: 'get' is limited to 50 variables", 400)
        if unknown := set(codes) - set(self.estimates):
            return Reply(f"error: unknown variable '{unknown.pop()}'".encode(), 400)
        state = request.query["in"].removeprefix("state:")
        rows = [
            [*(None if value is None else str(value) for value in row), at[:2], at[2:5], at[5:]]
            for at, *row in self.estimates[codes].itertuples()
            if at.startswith(state)
        ]
        return as_json([[*codes, "state", "county", "tract"], *rows]) if rows else Reply(status=204)
