"""Erasures, and the legal holds that stop them."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from uuid import UUID

from adapters.erasure.person_archive import person_zip
from adapters.staging import replacing_archive, staging
from api.cli.arguments import Commands, Parsers, runs
from api.cli.ledger import operator_call
from api.cli.running import say, say_json
from api.settings import Settings
from application.erasure.erasing import lift_erasure
from application.erasure.exporting import PersonQuery, archive_person, export_person
from application.erasure.holds import NewHold, list_holds, place_hold, release_hold
from application.erasure.requests import (
    ErasureRequest,
    ErasureView,
    Preview,
    erase,
    list_erasures,
    preview_erasure,
)
from application.erasure.shared_records import list_shared_records
from application.ledger.use_cases import Reason
from projections.paging import WHOLE


def register(parsers: Parsers) -> None:
    erase = runs(parsers["erase"], _erase, json=True)
    erase.add_argument("--account", metavar="NAME", help="its name, external id or id; with --person, theirs")
    erase.add_argument(
        "--person", metavar="EMAIL", help="their address, else their chat id, phone or full name"
    )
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
    erase.add_argument(
        "--also-erase",
        type=UUID,
        metavar="ID",
        action="append",
        default=[],
        help="a record that --dry-run lists as someone else's; may be repeated",
    )
    erase.add_argument("--dry-run", action="store_true", help="show what would go, and change nothing")

    erasures = Commands(parsers["erasure"])
    erasures.add("list", "List the receipts", _list, json=True)
    lift = erasures.add("lift", "Store new data about an erased subject again", _lift, json=True)
    lift.add_argument("id", type=UUID, metavar="ID")
    lift.add_argument("--reason", metavar="TEXT", required=True)
    export = erasures.add("export", "Print what is held about a person, as JSON", _export, json=True)
    export.add_argument("--person", metavar="EMAIL", required=True)
    export.add_argument("--account", metavar="NAME", help="theirs, to tell two people apart")
    export.add_argument(
        "--out", type=Path, metavar="FILE", help="write a ZIP file for them, with their files"
    )
    _add_also(export)
    runs(parsers["shared-records"], _shared, json=True)

    holds = Commands(parsers["hold"])
    place = holds.add("place", "Put a case or an account under a legal hold", _place_hold, json=True)
    target = place.add_mutually_exclusive_group(required=True)
    target.add_argument("--case", metavar="KEY")
    target.add_argument("--account", metavar="NAME")
    place.add_argument("--reason", metavar="TEXT", required=True)
    release = holds.add("release", "Release a legal hold", _release_hold, json=True)
    release.add_argument("id", type=UUID, metavar="ID")
    release.add_argument("--reason", metavar="TEXT", required=True)
    holds.add("list", "List the legal holds", _list_holds, json=True)


def _add_also(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--also",
        metavar="TEXT",
        action="append",
        default=[],
        help="another name, address or number of theirs; may be repeated",
    )


def _erase(options: Namespace) -> int:
    request = ErasureRequest(
        person=options.person,
        account=options.account,
        reason=options.reason,
        also=options.also,
        files=options.file,
        also_erase=options.also_erase,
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
    with operator_call() as call:
        page = list_erasures(call, WHOLE)
    say_json(page) if options.json else say("\n".join(map(_received, page.items)) or "Nothing was erased.")


def _lift(options: Namespace) -> None:
    with operator_call() as call:
        receipt = lift_erasure(call, options.id, Reason(reason=options.reason))
    say_json(receipt) if options.json else say(f"Erasure {receipt.id} no longer keeps new data out.")


def _export(options: Namespace) -> None:
    query = PersonQuery(person=options.person, account=options.account, also=options.also)
    with operator_call() as call:
        if options.out is None:
            say_json(export_person(call, query))
            return
        with staging(Settings().home) as folder, replacing_archive(options.out, folder) as out:
            out.write(person_zip(archive_person(call, query)))
    say_json({"file": str(options.out)}) if options.json else say(f"Wrote {options.out}.")


def _shared(options: Namespace) -> None:
    with operator_call() as call:
        page = list_shared_records(call, WHOLE)
    lines = (
        f"{' '.join(filter(None, (one.party, one.kind)))} {one.id}: {len(one.accounts)} accounts, "
        f"cases {', '.join(one.cases) or 'none'}"
        for one in page.items
    )
    say_json(page) if options.json else say("\n".join(lines) or "Nothing is filed under several accounts.")


def _previewed(preview: Preview) -> Iterator[str]:
    yield f"This would erase {preview.texts:,} texts and {preview.files:,} files. Nothing was changed."
    yield f"Searched for: {', '.join(preview.names + preview.addresses) or 'nothing new'}"
    yield from (f"  {kind}: {count:,}" for kind, count in preview.streams.items())
    yield from (f"Would erase {file.name}" for file in preview.files_erased)
    for file in preview.files_to_review:
        yield f"Would keep {file.name}. If it is theirs, add --file {file.id}"
    for other in preview.elsewhere:
        where = f" on case {', '.join(other.cases)}" if other.cases else ""
        said = f': "{other.excerpt}"' if other.excerpt else ""
        what = other.name or f"a {other.kind}"
        yield f"Would keep {what}{where}{said}. To erase it, add --also-erase {other.id}"
    if unlisted := preview.elsewhere_count - len(preview.elsewhere):
        yield f"Would keep {unlisted:,} more records that mention them."
    if preview.refused:
        yield f"It would be refused. {preview.refused}"


def _received(receipt: ErasureView) -> str:
    line = (
        f"Erasure {receipt.id} ({receipt.scope}, {receipt.started_at:%Y-%m-%d}) is {receipt.status}: "
        f"{receipt.texts:,} texts and {receipt.files:,} files erased, "
        f"{receipt.cancelled_jobs:,} jobs cancelled."
    )
    if receipt.left_elsewhere:
        line += f" Other records that mention them, which --dry-run lists: {receipt.left_elsewhere:,}."
    if receipt.held:
        line += f" Later records that a legal hold preserves: {receipt.held:,}."
    if receipt.status == "pending":
        line += " The database still holds the old bytes, probably for an open reader."
        line += " The worker tries again, and so does repeating the erasure."
    return line


def _place_hold(options: Namespace) -> None:
    with operator_call() as call:
        receipt = place_hold(call, NewHold(case=options.case, account=options.account, reason=options.reason))
    say_json(receipt) if options.json else say(f"Placed the hold {receipt.id}.")


def _release_hold(options: Namespace) -> None:
    with operator_call() as call:
        receipt = release_hold(call, options.id, Reason(reason=options.reason))
    say_json(receipt) if options.json else say(f"Released the hold {receipt.id}.")


def _list_holds(options: Namespace) -> None:
    with operator_call() as call:
        page = list_holds(call, WHOLE)
    lines = (
        f"{hold.id}  {'released' if hold.released_at else 'standing'}  "
        f"{hold.target} {hold.target_id}: {hold.reason}"
        for hold in page.items
    )
    say_json(page) if options.json else say("\n".join(lines) or "There is no hold.")
