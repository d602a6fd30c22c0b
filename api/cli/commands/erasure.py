from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING
from uuid import UUID

from api.cli.tree import Commands

if TYPE_CHECKING:
    from application.erasure.requests import ErasureView, Preview


def register(commands: Commands) -> None:
    erase = commands.add("erase", "Erase a person's or an account's data, for good", _erase, json=True)
    whom = erase.add_mutually_exclusive_group(required=True)
    whom.add_argument("--account", metavar="NAME", help="its name, external id or id")
    whom.add_argument("--person", metavar="EMAIL", help="their address, else their chat id or full name")
    erase.add_argument("--reason", metavar="TEXT", required=True)
    _add_also(erase)
    erase.add_argument(
        "--file",
        type=UUID,
        metavar="ID",
        action="append",
        default=[],
        help="evidence to erase too; may be repeated",
    )
    erase.add_argument("--dry-run", action="store_true", help="show what would go, and change nothing")

    erasures = commands.group("erasure", "List and lift erasures, and export what is held about a person")
    erasures.add("list", "List the receipts", _list, json=True)
    lift = erasures.add("lift", "Store new data about an erased subject again", _lift, json=True)
    lift.add_argument("id", type=UUID, metavar="ID")
    lift.add_argument("--reason", metavar="TEXT", required=True)
    export = erasures.add("export", "Print what is held about a person, as JSON", _export, json=True)
    export.add_argument("--person", metavar="EMAIL", required=True)
    _add_also(export)


def _add_also(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--also",
        metavar="TEXT",
        action="append",
        default=[],
        help="another name, address or number of theirs; may be repeated",
    )


def _erase(options: Namespace) -> int:
    from api.cli.running import operator_call, say, say_json
    from application.erasure.requests import ErasureRequest, erase, preview_erasure

    request = ErasureRequest(
        person=options.person,
        account=options.account,
        reason=options.reason,
        also=options.also,
        files=options.file,
    )
    with operator_call() as call:
        if options.dry_run:
            preview = preview_erasure(call, request)
            say_json(preview) if options.json else say("\n".join(_previewed(preview)))
            return 1 if preview.refused else 0
        receipt = erase(call, request)
    say_json(receipt) if options.json else say(_received(receipt))
    return 0


def _list(options: Namespace) -> None:
    from api.cli.running import operator_call, say, say_json
    from application.erasure.requests import list_erasures
    from projections.paging import Window

    with operator_call() as call:
        page = list_erasures(call, Window(1_000_000))
    say_json(page) if options.json else say("\n".join(map(_received, page.items)) or "Nothing was erased.")


def _lift(options: Namespace) -> None:
    from api.cli.running import operator_call, say, say_json
    from application.erasure.erasing import lift_erasure
    from application.ledger.use_cases import Reason

    with operator_call() as call:
        receipt = lift_erasure(call, options.id, Reason(reason=options.reason))
    say_json(receipt) if options.json else say(f"Erasure {receipt.id} no longer keeps new data out.")


def _export(options: Namespace) -> None:
    from api.cli.running import operator_call, say_json
    from application.erasure.requests import PersonQuery, export_person

    with operator_call() as call:
        say_json(export_person(call, PersonQuery(person=options.person, also=options.also)))


def _previewed(preview: "Preview") -> Iterator[str]:
    yield f"This would erase {preview.texts:,} texts and {preview.files:,} files. Nothing was changed."
    yield f"Searched for: {', '.join(preview.names + preview.addresses) or 'nothing new'}"
    yield from (f"  {kind}: {count:,}" for kind, count in preview.streams.items())
    yield from (f"Would erase {file.name}" for file in preview.files_erased)
    for file in preview.files_to_review:
        yield f"Would keep {file.name}. If it is theirs, add --file {file.id}"
    if preview.refused:
        yield f"It would be refused. {preview.refused}"


def _received(receipt: "ErasureView") -> str:
    line = (
        f"Erasure {receipt.id} ({receipt.scope}, {receipt.started_at:%Y-%m-%d}) is {receipt.status}: "
        f"{receipt.texts:,} texts and {receipt.files:,} files erased, "
        f"{receipt.cancelled_jobs:,} jobs cancelled."
    )
    if receipt.status == "pending":
        line += " The database still holds the old bytes, probably for an open reader."
        line += " The worker tries again, and so does repeating the erasure."
    return line
