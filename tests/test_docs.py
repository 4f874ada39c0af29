"""The manual stays in step with the product."""

import re

import pytest
import yaml

from sitescout.config.load import check_config
from sitescout.config.reference import reference
from tests.running import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def test_the_config_reference_is_current():
    assert text("docs/config.md") == reference(), "run `make docs`"


def test_the_rule_graph_has_every_rule():
    files = (ROOT / "rules").glob("*.smk")
    rules = {name for file in files for name in re.findall(r"^rule (\w+):", text(file), re.M)}
    graph = re.search(r"```mermaid\n.*?\n(.*?)```", text("docs/architecture.md"), re.S)[1]
    assert set(re.findall(r"\w+", graph)) == rules


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_whole_configs_are_valid(page):
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", text(page)):
        assert (page.parent / target).exists(), target
    for example in re.findall(r"```yaml\n(cities:.*?)```", text(page), re.S):
        check_config(yaml.safe_load(example))
    assert page.name == "README.md" or f"docs/{page.name}" in text("README.md")
