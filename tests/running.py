"""Run the real workflow in a folder."""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
STUDIES = ROOT / "tests" / "studies"


@dataclass
class Run:
    returncode: int
    output: str

    @property
    def jobs(self):
        """(rule, wildcards) of every job that ran, or in a dry run would."""
        blocks = re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)+)", self.output, re.MULTILINE)
        return [
            (
                rule,
                dict(re.findall(r"(\w+)=([^,\n]+)", "".join(re.findall(r"wildcards: .*", text)))),
            )
            for rule, text in blocks
            if "output:" in text
        ]


def write_config(folder, config):
    path = Path(folder, "sitescout.yaml")
    path.write_text(yaml.safe_dump(config, allow_unicode=True, sort_keys=False), encoding="utf-8")
    return path


def workflow_command(folder, *arguments, config=None, cores=2, root=ROOT):
    """`config` is a path, a dict to write into the folder, or None for the demo."""
    command = [sys.executable, "-m", "snakemake", *arguments]
    command += ["--snakefile", root / "Snakefile", "--directory", folder, "--cores", cores]
    if config is not None:
        path = write_config(folder, config) if isinstance(config, dict) else config
        command += ["--configfile", path]
    return list(map(str, command))


def run_command(command, check=True, **options):
    done = subprocess.run(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    assert not check or done.returncode == 0, done.stdout[-6000:]
    return Run(done.returncode, done.stdout)


def run_workflow(folder, *arguments, check=True, env=None, **options):
    return run_command(workflow_command(folder, *arguments, **options), check, env=env)


def sitescout(folder, *arguments, check=True, **options):
    """The command, as a user in that folder would type it."""
    command = Path(sys.executable).with_name("sitescout")
    return run_command([command, *arguments], check, cwd=folder, **options)
