"""Verifying, signing, exporting and replaying the ledger."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from adapters.audit.bundle_reader import load_bundle, verify_bundle
from adapters.audit.html import who
from adapters.audit.notes import note_in
from adapters.audit.replay_text import changes_markdown, replay_markdown
from adapters.staging import replacing_archive, staging
from api.cli.arguments import Commands, Parsers, as_of, known_at
from api.cli.ledger import existing_database, operator_call, show_progress
from api.cli.running import say, say_json
from api.composition import open_ledger
from api.key_and_journal import notary_for
from api.settings import PREFIX, Settings
from application.audit.access_log import read_access_log
from application.audit.bundles import export_bundle
from application.audit.ports import Verification
from application.audit.replay import changes_since, replay_case
from application.audit.verification import list_keys, rotate_key, sign_checkpoint
from application.ledger.callers import Caller
from application.ledger.use_cases import Call
from domain.moments import show_moment
from projections.paging import MAX_PAGE, Window


def register(parsers: Parsers) -> None:
    audit = Commands(parsers["audit"])

    verify = audit.add("verify", "Check the chain, the vault and the evidence files", _verify, json=True)
    verify.add_argument("--bundle", type=Path, metavar="FILE", help="check this bundle, with no database")
    verify.add_argument(
        "--checkpoint",
        type=Path,
        metavar="FILE",
        action="append",
        default=[],
        help="one that was kept; may be repeated",
    )
    _add_key(verify)

    audit.add("checkpoint", "Print a signed checkpoint, to be kept elsewhere", _checkpoint, json=True)
    audit.add("keys", "List the public keys that have signed for this ledger", _keys, json=True)
    audit.add("rotate-key", "Replace the signing key; earlier checkpoints stay valid", _rotate, json=True)

    export = audit.add("export", "Write a bundle that verifies and replays by itself", _export, json=True)
    export.add_argument("--out", type=Path, metavar="FILE", required=True, help="the ZIP file to write")
    export.add_argument("--case", metavar="KEY", help="one case, instead of the whole ledger")

    replay = audit.add("replay", "Show a case as the ledger knew it", _replay, json=True)
    replay.add_argument("case", metavar="KEY")
    replay.add_argument(
        "--known-at", type=known_at, metavar="X", help="a position or a recorded time (default: now)"
    )
    replay.add_argument("--as-of", type=as_of, metavar="TIME", help="when to read the clocks (default: then)")
    replay.add_argument("--since", type=known_at, metavar="X", help="show only what changed after this point")
    replay.add_argument(
        "--bundle", type=Path, metavar="FILE", help="replay from this bundle, with no database"
    )
    _add_key(replay)

    log = audit.add("log", "List refused attempts, downloads and exports", _log, json=True)
    log.add_argument("--case", metavar="KEY", help="only those about this case")


def _add_key(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--key",
        metavar="KEY",
        action="append",
        default=[],
        help="trust only this public key; may be repeated",
    )


def _checkpoint(options: Namespace) -> None:
    with operator_call() as call:
        checkpoint = sign_checkpoint(call)
    if options.json:
        say_json(checkpoint)
    else:
        # The signed bytes, whatever the terminal's encoding.
        sys.stdout.buffer.write(checkpoint.note.encode())
        sys.stdout.buffer.flush()


def _keys(options: Namespace) -> None:
    with operator_call() as call:
        keys = list_keys(call)
    if options.json:
        say_json(keys)
    else:
        say("\n".join(f"{key.key} current" if key.current else key.key for key in keys.items))


def _rotate(options: Namespace) -> None:
    with operator_call() as call:
        rotated = rotate_key(call)
    if options.json:
        say_json(rotated)
    else:
        say(f"The signing key is now {rotated.key}. Give it to those who pin keys.")


def _export(options: Namespace) -> None:
    with (
        operator_call() as call,
        staging(Settings().home) as folder,
        replacing_archive(options.out, folder) as out,
    ):
        written = export_bundle(call, out, options.case)
    if options.json:
        say_json(written)
    else:
        say(f"Wrote {options.out}: {written.events:,} events and {written.files:,} files.")
        say(f"It is signed up to position {written.position}, by the key {written.checkpoints[0].key}.")


def _log(options: Namespace) -> None:
    with operator_call() as call:
        pages = [read_access_log(call, Window(MAX_PAGE), options.case)]
        while cursor := pages[-1].next:
            pages.append(read_access_log(call, Window(MAX_PAGE, int(cursor)), options.case))
    items = [item for page in pages for item in page.items]
    unreadable = [position for page in pages for position in page.unreadable]
    if options.json:
        say_json({"items": items, "unreadable": unreadable})
        return
    lines = dict.fromkeys(unreadable, "This record cannot be read.")
    for item in items:
        about = f" ({item.about})" if item.about else ""
        lines[item.position] = f"{show_moment(item.recorded_at)}  {who(item.actor)}: {item.summary}{about}"
    newest_first = (f"{position:>7}  {lines[position]}" for position in sorted(lines, reverse=True))
    say("\n".join(newest_first) or "Nothing was refused, downloaded or exported.")


def _verify(options: Namespace) -> int:
    notes = [note_in(path) for path in options.checkpoint]
    if options.bundle:
        with options.bundle.open("rb") as file:
            result = verify_bundle(file, notes, options.key)
    else:
        with existing_database(settings := Settings()) as engine:
            result = notary_for(engine, settings).verify(notes, options.key, show_progress)
    if options.json:
        say_json(result)
    else:
        say("\n".join(_passed(result) if result.ok else _failed(result)))
    return 0 if result.ok else 1


def _passed(result: Verification) -> Iterator[str]:
    yield f"OK: {result.events:,} events, {result.texts:,} texts and {result.files:,} files are intact."
    yield f"Ledger {result.ledger_id}, position {result.position}, hash {result.hash}"
    if result.erased_texts or result.erased_files:
        yield f"Erasures account for {result.erased_texts:,} texts and {result.erased_files:,} files."
    for checkpoint in result.checkpoints:
        yield (
            f"It matches the checkpoint of {checkpoint.signed_at:%Y-%m-%d %H:%M} UTC "
            f"at position {checkpoint.position}, signed by {checkpoint.key}."
        )
    if result.checkpoints and result.vouched_up_to < result.position:
        yield (
            f"A checkpoint vouches only up to position {result.vouched_up_to}. "
            "A rewrite of the events after it would pass too."
        )
    if not result.checkpoints:
        yield "Without --checkpoint, a shortened or wholly rewritten chain would pass too."
    elif not result.key_pinned:
        yield "The key was not pinned. Compare it with one that you got elsewhere, or give that as --key."


def _failed(result: Verification) -> Iterator[str]:
    first = result.first_bad_position
    if result.is_undecided:
        yield "NOT COMPARED. The bundle agrees with its own hashes and signature."
    else:
        yield "FAILED." if first is None else f"FAILED. The first bad position is {first}."
    yield from (problem.message for problem in result.problems)


def _replay(options: Namespace) -> None:
    with _from_bundle(options) if options.bundle else operator_call() as opened:
        call = replace(opened, known_at=options.known_at)
        if options.since is None:
            shown = replay_case(call, options.case, options.as_of)
            say_json(shown) if options.json else say(replay_markdown(shown))
        else:
            changes = changes_since(call, options.case, options.since, options.as_of)
            say_json(changes) if options.json else say(changes_markdown(changes))


@contextmanager
def _from_bundle(options: Namespace) -> Iterator[Call]:
    with TemporaryDirectory() as folder, options.bundle.open("rb") as file:
        url, verification, created_at = load_bundle(file, Path(folder) / "bundle.sqlite3", options.key)
        settings = Settings({f"{PREFIX}HOME": folder, f"{PREFIX}DATABASE_URL": url})
        with open_ledger(settings, lambda: created_at) as ledger:
            with ledger.store.reading() as session:
                last = session.log.head().position
            # A case's bundle may end in events that it leaves out.
            for name in ("known_at", "since"):
                if isinstance(point := getattr(options, name), int) and last < point <= verification.position:
                    setattr(options, name, last)
            yield Call(ledger, Caller.system("cli"))
