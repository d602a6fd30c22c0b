from argparse import Namespace
from pathlib import Path

from api.cli.tree import Commands

_BATCH = 500


def register(commands: Commands) -> None:
    grants = commands.group("grants", "Goodwill that was given outside the ledger")
    load = grants.add(
        "import", "Import earlier grants, so that the rolling rule sees them", _import, json=True
    )
    load.add_argument("file", type=Path, help="a table with account, amount, unit and date")
    load.add_argument("--account", metavar="NAME", help="for rows that name none")
    load.add_argument("--unit", metavar="U", help="for rows that name none")
    load.add_argument("--timezone", metavar="TZ", help="for times with no zone")
    load.add_argument("--date-order", choices=("dmy", "mdy"), help="for dates such as 03/04/2026")
    load.add_argument(
        "--map", action="append", default=[], metavar="FIELD=COLUMN", help="name a column; may be repeated"
    )


def _import(options: Namespace) -> int:
    from itertools import islice

    from adapters.tables.reader import stream_rows
    from api.cli.running import note, operator_call, say, say_json
    from application.compensation.earlier_grants import import_grants
    from application.intake.ports import ReadOptions, UnreadableFile
    from application.intake.rows import Numbered, Rejection, TransactionRow

    columns = {field.strip(): column for field, _, column in (pair.partition("=") for pair in options.map)}
    reading = ReadOptions(options.unit, options.timezone, options.date_order, columns)
    imported, unchanged, rejected = 0, 0, list[Rejection]()
    with options.file.open("rb") as source, operator_call() as call:
        try:
            rows = stream_rows(source, "transactions", reading, warn=note)
        except UnreadableFile as error:
            raise UnreadableFile(f"{options.file}: {error}") from None
        while batch := list(islice(rows, _BATCH)):
            read = [(row.row, row.value) for row in batch if isinstance(row, Numbered)]
            grants = [Numbered(number, row) for number, row in read if isinstance(row, TransactionRow)]
            taken = import_grants(call, grants, options.account)
            imported, unchanged = imported + taken.imported, unchanged + taken.unchanged
            rejected += [*taken.rejected, *(row for row in batch if isinstance(row, Rejection))]
    rejected.sort(key=lambda rejection: rejection.row)
    for rejection in rejected:
        note(f"{options.file}: row {rejection.row}: {rejection.reason}")
    if options.json:
        say_json({"imported": imported, "updated": 0, "unchanged": unchanged, "rejected": rejected})
    else:
        say(f"{imported} imported, {unchanged} unchanged, {len(rejected)} rejected")
    return 1 if rejected else 0
