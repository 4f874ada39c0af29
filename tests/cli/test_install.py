"""The workflow outside the checkout: from a wheel, from git, as a module and from a notebook."""

import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from tests import towns
from tests.running import ROOT, run_command, write_config

pytestmark = pytest.mark.full

UV = Path(sys.executable).with_name("uv")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository of the working tree, so that edits are tested before they are committed."""
    folder = tmp_path_factory.mktemp("repository")
    for file in run_command(
        ["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT
    ).output.splitlines():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, folder / file)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run_command([*git, *arguments], cwd=folder)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_writes_the_demos_report(repository, tmp_path, origin):
    package = f"git+{repository.as_uri()}"
    if origin == "wheel":
        run_command([UV, "build", "--wheel", "--out-dir", tmp_path, repository])
        (package,) = tmp_path.glob("*.whl")
        assert "sitescout/workflow/config/slurm/config.yaml" in zipfile.ZipFile(package).namelist()
    venv, project = tmp_path / "venv", tmp_path / "my project"
    run_command([UV, "venv", "--python", sys.executable, venv])
    pinned = ["--constraint", ROOT / "envs" / "requirements.lock"]
    run_command([UV, "pip", "install", "--compile-bytecode", "--python", venv, *pinned, package])
    project.mkdir()
    command = venv / "bin" / "sitescout"
    run_command([command, "init", "--demo"], cwd=project)
    fewer_seeds = ["--config=study={seeds: 2}"] * (origin == "git")
    output = run_command([command, "run", *fewer_seeds], cwd=project).output
    report = project / "results" / "demo" / "report.html"
    assert str(report) in output
    assert "synthetic" in report.read_text(encoding="utf-8")


def example(language):
    page = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL))


def test_the_manuals_module_example(tmp_path):
    write_config(tmp_path, towns.write_town(tmp_path, {2020: towns.town()}))
    (tmp_path / "Snakefile").write_text(example("snakemake"))
    run_command([sys.executable, "-m", "snakemake", "--cores", "2"], cwd=tmp_path)
    assert (tmp_path / "results" / "town" / "shortlist.csv").exists()


def test_the_manuals_notebook_example(tmp_path, monkeypatch):
    write_config(tmp_path, towns.write_town(tmp_path, {2020: towns.town()}))
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(example("python"), names)
    assert names["scores"].reason_1[names["scores"].score.idxmax()].count("offices")
    assert names["density"].sum() * 0.25 == pytest.approx(names["cells"].stores.sum(), rel=0.1)
