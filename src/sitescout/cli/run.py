"""`sitescout run`: the Snakefile, with progress in place of its log, and the answer at the end."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from tqdm import tqdm

from sitescout.cli.bundle import SNAKEFILE, WORKFLOW
from sitescout.errors import ERROR_PREFIX, NOTE_PREFIX
from sitescout.report.headline import headline

# With these the cores are a cluster's, not this machine's.
_REMOTE_OPTIONS = ("--profile", "--executor", "-e")
_PART_OF_THE_WORK = r"(study|forecast|revenue|-U|-O)$|results/|--(until|omit|allowed)"
_FAULT_LINES = 60


@dataclass
class Outcome:
    """What Snakemake's log said."""

    mistakes: list[str] = field(default_factory=list)
    log: list[str] = field(default_factory=list)
    steps: int = 0


def run(configs: Sequence[Path], folder: Path, passed_on: Sequence[str]) -> int:
    command = snakemake_command(configs, folder, passed_on)
    # Snakemake tidies up after Ctrl-C, which reaches it too, so wait for it.
    signal.signal(signal.SIGINT, lambda *_: None)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as process:
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        # Slow to import, so done while Snakemake starts.
        from sitescout.config.load import read_configs

        outcome = follow(process.stderr or [], verbose="--verbose" in passed_on)
    settings, _ = read_configs(configs)  # names a broken file better than Snakemake does
    if process.returncode:
        print(_failure(outcome), file=sys.stderr)
    elif _built_everything(outcome, passed_on):
        for results in (folder / "results" / str(city) for city in settings.get("cities", [])):
            print(f"\n{headline(results)}\n\nReport: {(results / 'report.html').resolve()}")
    elif not outcome.steps:
        print("".join(outcome.log), end="", file=sys.stderr)
    else:
        print(f"Results: {(folder / 'results').resolve()}")
    return process.returncode


def snakemake_command(configs: Sequence[Path], folder: Path, passed_on: Sequence[str]) -> list[str]:
    command = [sys.executable, "-P", "-m", "snakemake", f"--snakefile={SNAKEFILE}"]
    command += ["--configfile", *(str(file.resolve()) for file in configs)]
    command += [f"--directory={folder}", f"--workflow-profile={WORKFLOW / 'profiles' / 'default'}"]
    is_remote = any(option.split("=")[0] in _REMOTE_OPTIONS for option in passed_on)
    if not is_remote and "SNAKEMAKE_PROFILE" not in os.environ:
        command.append("--cores=all")
    for before, option in pairwise(["", *passed_on]):
        if (before, option) == ("--profile", "slurm") or option == "--profile=slurm":
            option = option.replace("slurm", str(WORKFLOW / "config" / "slurm"))
        command.append(option)
    return command


def follow(lines: Iterable[str], verbose: bool = False) -> Outcome:
    """Show progress and the jobs' notes as they come, and keep the rest."""
    outcome, in_mistake = Outcome(), False
    layout = "{n} of {total} steps |{bar:30}| {elapsed} {desc}"
    # With no terminal to redraw, a line now and then is enough for a log.
    pause_s = 0.2 if sys.stderr.isatty() else 20
    bar = None
    for line in lines:
        outcome.log.append(line)
        if verbose:
            print(line, end="", file=sys.stderr)
        if line.startswith(ERROR_PREFIX):
            outcome.mistakes.append(line)
        elif in_mistake and re.match(r"  \S", line):
            outcome.mistakes[-1] += line
            continue
        elif verbose:
            pass
        elif line.startswith(NOTE_PREFIX):
            tqdm.write(line.removeprefix(NOTE_PREFIX), sys.stderr, end="")
        elif (total := re.match(r"total +(\d+)$", line)) and bar is None:
            outcome.steps = int(total[1])
            bar = tqdm(total=outcome.steps, bar_format=layout, mininterval=pause_s, miniters=0)
        elif (step := re.match(r"(?:local)?rule (\w+):", line)) and bar is not None:
            bar.set_description_str(step[1].replace("_", " "), refresh=False)
            bar.update(0)
        elif (done := re.match(r"(\d+) of \d+ steps", line)) and bar is not None:
            bar.update(int(done[1]) - bar.n)
        in_mistake = line.startswith(ERROR_PREFIX)
    if bar is not None:
        bar.set_description_str("", refresh=False)
        bar.close()
    return outcome


def _built_everything(outcome: Outcome, passed_on: Sequence[str]) -> bool:
    """After a run of some other target, a report that is there may be out of date."""
    if any("(Rule: all)" in line for line in outcome.log):
        return True
    was_up_to_date = any(line.startswith("Nothing to be done") for line in outcome.log)
    return was_up_to_date and not any(re.match(_PART_OF_THE_WORK, word) for word in passed_on)


def _failure(outcome: Outcome) -> str:
    """A user's mistakes alone. Anything else is a fault, for which the log is the best account."""
    log = "".join(outcome.log)
    if "Terminating processes on user request" in log or "KeyboardInterrupt" in log:
        return "Stopped. `sitescout run` goes on from here."
    if "No space left on device" in log:
        return f"{ERROR_PREFIX}the disk is full; make room, and run again to go on from here"
    mistakes = "".join(dict.fromkeys(outcome.mistakes))
    if fault := re.search(r"^Traceback", log, re.MULTILINE):
        return "".join(log[fault.start() :].splitlines(True)[:_FAULT_LINES]) + mistakes
    usage_error = re.search(r"^\S+ error: .*", log, re.MULTILINE)
    return (
        mistakes or (usage_error and usage_error[0]) or "".join(outcome.log[-_FAULT_LINES:])
    ).rstrip()
