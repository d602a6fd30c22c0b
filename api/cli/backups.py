"""Backing up, restoring and moving the ledger."""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, cast

from adapters.audit.notary import opened
from adapters.backup.backups import LEDGER, stage, unpack_backup, url_of, write_backup
from adapters.backup.copying import mark_as_moved
from adapters.backup.history import (
    History,
    journal_at,
    keep_journal,
    readable,
    require_no_successor,
    require_whole,
)
from adapters.backup.journal import FileJournal
from adapters.backup.restoring import detach, end_sessions, hold_back_replies, install, look_into, open_target
from adapters.ledger.engines import parse_url
from adapters.ledger.known_head import moved_to
from adapters.ledger.presence import unserved
from adapters.ledger.store import SqlStore
from adapters.staging import replacing_archive, staging
from api.cli.arguments import Parsers, runs
from api.cli.ledger import existing_database, operator_call, show_progress
from api.cli.running import note, say, say_json
from api.key_and_journal import journal_for, notary_for
from api.settings import Settings
from application.audit.access_log import log_export
from application.audit.ports import Verification
from application.erasure.erasing import repeat_erasure
from application.ledger.ledger import system_time
from application.restoring import RESTORE, Repeated, repeat_precautions
from domain.erasure.erasure import HoldPlaced
from domain.refusals import InvalidInput


def register(parsers: Parsers) -> None:
    backup = runs(parsers["backup"], _backup, json=True)
    place = backup.add_mutually_exclusive_group()
    place.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: caseledger-TIME.zip")
    place.add_argument("--out", type=Path, metavar="FILE", help="the same as FILE")

    restore = runs(parsers["restore"], _restore, json=True)
    restore.add_argument("file", type=Path, metavar="FILE")
    restore.add_argument("--force", action="store_true", help="replace a ledger that is there")
    restore.add_argument("--dry-run", action="store_true", help="only check the backup")

    move = runs(parsers["move"], _move, json=True)
    way = move.add_mutually_exclusive_group(required=True)
    way.add_argument("--to", metavar="URL", help="such as postgresql://user@host/database")
    way.add_argument("--undo", action="store_true", help="reopen this database as it was before the move")
    move.add_argument("--force", action="store_true", help="replace a ledger that is there")

    for parser in (restore, move):
        later = parser.add_mutually_exclusive_group()
        later.add_argument(
            "--journal",
            type=Path,
            action="append",
            default=[],
            metavar="DIR",
            help="where the ledger last kept its journal of erasures; once for each, if there are several",
        )
        later.add_argument(
            "--no-later-erasures",
            action="store_true",
            help="go on without the journal: nothing was erased, revoked or put on hold since",
        )


_TOLD = {
    "erasures_repeated": "Erasures repeated on it",
    "tokens_revoked": "Tokens revoked again",
    "roles_withdrawn": "People whose roles were withdrawn again",
    "identities_unlinked": "People to link again, with `caseledger token link`",
    "subscriptions_stopped": "Subscriptions that were changed since, and are stopped",
    "holds_placed": "Legal holds placed again",
    "holds_released": "Legal holds released again",
}


def _backup(options: Namespace) -> None:
    settings, now = Settings(), system_time()
    path = options.file or options.out or Path(f"caseledger-{now:%Y%m%dT%H%M%SZ}.zip")
    with existing_database(settings), operator_call(settings) as call:
        store = cast(SqlStore, call.ledger.store)
        store.require_unmoved()
        keep_journal(store, journal_for(store.ledger_id, settings), catch_up=True)
        with staging(settings.home) as folder, replacing_archive(path, folder) as out:
            notary = notary_for(store.engine, settings)
            written = write_backup(notary, out, folder / LEDGER, now, show_progress)
            log_export(call, "backup", written.position)
    _report(options, written, f"Wrote {path}", file=str(path))


def _restore(options: Namespace) -> None:
    settings = Settings()
    with options.file.open("rb") as file, staging(settings.home) as folder:
        unpacked = unpack_backup(file, folder / LEDGER, show_progress)
        if options.dry_run:
            _report(options, unpacked, "The backup is sound, and nothing was restored")
            return
        _bring_back(options, folder / LEDGER, unpacked, settings)


def _move(options: Namespace) -> int:
    settings = Settings()
    if options.undo:
        return _undo_move(options, settings)
    if (destination := parse_url(options.to)) == parse_url(settings.database_url):
        raise InvalidInput("is the database that the ledger is in", "--to")
    with (
        existing_database(settings),
        unserved(parse_url(settings.database_url)),
        closing(SqlStore(settings.database_url, settings.lock_timeout)) as source,
        staging(settings.home) as folder,
    ):
        source.require_unmoved()
        keep_journal(source, journal_for(source.ledger_id, settings), catch_up=True)
        with opened(source.engine) as tables:
            copied = stage(tables, folder / LEDGER, show_progress)
        told = [journal_at(place, copied.ledger_id) for place in options.journal]
        there = settings.model_copy(update={"database_url": options.to.strip()})
        moved, repeated = _put(folder / LEDGER, copied, there, options.force, True, told)
        late = mark_as_moved(source, copied.position, destination)
    _report(options, moved, "Copied", left_behind=late, **repeated)
    if late:
        note(f"{late:,} events were written during the copy. Stop what wrote them, and repeat with --force.")
    else:
        note(
            "Set CASELEDGER_DATABASE_URL to the new database. The old one takes no more writes, and later "
            "erasures do not reach it, so delete it."
        )
    return 1 if late else 0


def _undo_move(options: Namespace, settings: Settings) -> int:
    """What was left behind is as good as a backup from the time of the move."""
    with existing_database(settings) as engine, staging(settings.home) as folder:
        with opened(engine) as tables:
            if moved_to(tables.db) is None:
                raise InvalidInput("this ledger has not been moved", "--undo")
            copied = stage(tables, folder / LEDGER, show_progress)
        options.force = True
        _bring_back(options, folder / LEDGER, copied, settings)
    return 0


def _bring_back(options: Namespace, staged: Path, incoming: Verification, settings: Settings) -> None:
    held = hold_back_replies(staged)
    end_sessions(staged)
    told = [journal_at(place, incoming.ledger_id) for place in options.journal]
    restored, repeated = _put(staged, incoming, settings, options.force, options.no_later_erasures, told)
    _report(options, restored, "Restored", replies_held=held, **repeated)
    if held:
        note(f"{held:,} queued replies are held, as they may have been sent since. See GET /v1/jobs/failed.")


def _put(
    staged: Path,
    incoming: Verification,
    settings: Settings,
    force: bool,
    is_current: bool,
    told: Sequence[FileJournal],
) -> tuple[Verification, dict[str, Any]]:
    """`is_current` says that nothing has happened since which no journal at hand knows of."""
    url, timeout = settings.database_url, settings.lock_timeout
    own = journal_for(incoming.ledger_id, settings)
    with unserved(parse_url(url)):
        replaced = look_into(url, incoming, force, timeout)
        noted = detach(staged)
        found = readable({own, *told, *noted.values()})
        history = History.of_journals(found)
        if replaced and replaced.ledger_id == incoming.ledger_id:
            history |= replaced.history
        if not (is_current or told):
            if is_alone := not (replaced and replaced.continues):
                require_whole(found, noted)
            require_no_successor(history, found, lost_counts=is_alone)
        repeated = _repeat(history, staged, settings)
        # Before the database changes, so that a restore which is cut short can be run again.
        history.write_to(own)
        if replaced:
            replaced.history.write_to(journal_for(replaced.ledger_id, settings))
        with closing(open_target(url, timeout)) as target:
            installed = install(staged, target, force)
            with opened(target.engine) as tables:
                set_aside = notary_for(target.engine, settings).kept.set_aside(tables)
        # Opening it builds the index tables.
        with operator_call(settings) as call:
            keep_journal(cast(SqlStore, call.ledger.store), own, catch_up=True)
    for journal in set(found) - {own}:
        with suppress(OSError):
            journal.note_successor(own)
    if set_aside:
        note(f"{set_aside:,} kept checkpoints are later than this copy, and were renamed *.before-restore.")
    if replaced and replaced.ledger_id != incoming.ledger_id:
        repeated["held_but_missing"] += replaced.history.held
    return installed, repeated


def _repeat(history: History, staged: Path, settings: Settings) -> dict[str, Any]:
    """On the staged copy, so that the database never holds the erased data or a revoked token again."""
    done, erasures = Repeated(), 0
    if history != History():
        apart = {"home": staged.parent, "database_url": url_of(staged), "erasure_journal_dir": None}
        with operator_call(settings.model_copy(update=apart)) as call:
            call = replace(call, caller=replace(call.caller, channel=RESTORE))
            taken = history.precautions.values()
            # Holds come last: an erasure that one stood in the way of is not in the journal.
            repeat_precautions(call, [one for one in taken if not isinstance(one.event, HoldPlaced)], done)
            erasures = sum(repeat_erasure(call, entry) for entry in history.erasures.values())
            repeat_precautions(call, taken, done)
    return {"erasures_repeated": erasures} | asdict(done)


def _report(options: Namespace, result: Verification, done: str, **more: Any) -> None:
    for id in more.get("held_but_missing", ()):
        note(f"The case or account {id} was under a legal hold, and is not in this copy. Tell legal.")
    if options.json:
        say_json(result.model_dump(include={"ledger_id", "position", "hash", "texts", "files"}) | more)
        return
    say(f"{done}: {result.events:,} events and {result.files:,} files of the ledger {result.ledger_id}.")
    say(f"The hash at position {result.position} is {result.hash}.")
    for name, words in _TOLD.items():
        if found := more.get(name):
            say(f"{words}: {f'{found:,}' if isinstance(found, int) else ', '.join(map(str, found))}.")
