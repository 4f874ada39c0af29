"""The `sitescout` command. Each subcommand imports only what it needs, to start quickly."""

import argparse
import sys
from importlib.metadata import version
from pathlib import Path

from sitescout.errors import ERROR_PREFIX, InputError

CONFIG = "sitescout.yaml"
INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    options, passed_on = parser.parse_known_args(arguments)
    if passed_on and options.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(passed_on)}")
    try:
        if options.command == "init":
            from sitescout.cli.init import init

            return init(options)
        folder = Path(options.directory)
        files = [Path(file) for file in options.configfile or [folder / CONFIG]]
        if not options.configfile and not files[0].exists():
            raise InputError(
                f"there is no {CONFIG} in {folder.resolve()}; write one with `sitescout init`, "
                "or name one with --configfile"
            )
        if options.command == "check":
            from sitescout.cli.check import check

            return check(files)
        from sitescout.cli.run import run

        return run(files, folder, passed_on)
    except (InputError, OSError) as error:
        print(f"{ERROR_PREFIX}{error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "sitescout",
        description="Where to open a store, what it would earn, and how far to trust that.",
    )
    parser.add_argument("--version", action="version", version=f"sitescout {version('sitescout')}")
    commands = parser.add_subparsers(dest="command", required=True)

    init = commands.add_parser("init", help=f"write a {CONFIG} for a city, or for the demo")
    init.set_defaults(config=Path(CONFIG))
    what = init.add_mutually_exclusive_group(required=True)
    what.add_argument("place", nargs="?", help='a city, such as "Lisbon" or "Porto, Portugal"')
    what.add_argument("--demo", action="store_true", help="a synthetic city; needs no network")
    init.add_argument("--target", help="the kind of store, such as cafe, pharmacy or shop=bakery")
    init.add_argument("--stores", metavar="FILE", help="your own stores, with their coordinates")
    init.add_argument("--datum", help="their datum or CRS, such as gcj02; default: wgs84")
    init.add_argument("--sites", type=int, metavar="N", help="sites on the shortlist; default: 10")
    travel = init.add_mutually_exclusive_group()
    for mode, text in {"walk": "on foot, so cells are 250 m", "drive": "by car (default)"}.items():
        travel.add_argument(
            f"--{mode}",
            dest="mode",
            action="store_const",
            const=mode,
            help=f"customers come {text}",
        )

    check = commands.add_parser("check", help="list the problems, downloads and outputs of a run")
    run = commands.add_parser(
        "run",
        help="build everything that the config allows",
        usage="%(prog)s [study | forecast | revenue] [options]",
        epilog="All other options go to Snakemake, such as --cores 4, --dry-run, --keep-going or "
        "--profile slurm. With --verbose its whole output is shown.",
        allow_abbrev=False,
    )
    for command in (check, run):
        command.add_argument(
            "--configfile", action="append", metavar="FILE", help=f"default: {CONFIG}"
        )
        command.add_argument(
            "-d", "--directory", default=".", metavar="DIR", help="the project's folder"
        )
    return parser
