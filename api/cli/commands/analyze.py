from argparse import Namespace
from pathlib import Path

from api.cli.tree import Commands, add_encoding, as_of, zone


def register(commands: Commands) -> None:
    analyze = commands.add(
        "analyze",
        "Take a folder of evidence into a case, and write its findings, credit and briefing",
        _run,
        json=True,
    )
    analyze.add_argument("folder", type=Path, metavar="FOLDER")
    analyze.add_argument(
        "--case", metavar="KEY", help="the folder's name by default; the same key continues a case"
    )
    analyze.add_argument(
        "--account", metavar="NAME", help="whose complaint it is, if the folder does not say"
    )
    analyze.add_argument(
        "--as-of", type=as_of, metavar="TIME", help="when to read the SLA clocks (default: now)"
    )
    analyze.add_argument("--out", type=Path, metavar="DIR", help="where the outputs go (default: output/KEY)")
    analyze.add_argument(
        "--timezone", type=zone, metavar="TZ", help="for times with no zone (default: the contract's)"
    )
    analyze.add_argument("--date-order", choices=["dmy", "mdy"], help="for dates such as 03/04/2026")
    add_encoding(analyze)
    analyze.add_argument(
        "--notify",
        action="append",
        default=[],
        metavar="EMAIL",
        help="mail the briefing to this member of staff",
    )

    example = commands.add("example", "Copy the two-day example complaint into a folder", _copy_example)
    example.add_argument("folder", type=Path, metavar="FOLDER")


def _run(options: Namespace) -> int:
    from api.cli.analysis import analyze

    return analyze(options)


def _copy_example(options: Namespace) -> None:
    import shutil

    from api.cli.running import say
    from api.demo.files import EXAMPLE

    shutil.copytree(EXAMPLE, options.folder)
    say(f"Wrote {options.folder / 'day1'} and {options.folder / 'day2'}.")
