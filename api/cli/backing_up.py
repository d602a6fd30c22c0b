"""`backup`, `restore` and `move`."""

from argparse import Namespace
from contextlib import closing
from pathlib import Path
from typing import Any, cast

from adapters.audit.notary import opened
from adapters.backup.backups import stage, staging, unpack_backup, url_of, write_backup
from adapters.backup.drafts import replacing_archive
from adapters.backup.restoring import erasures_in, hold_back_replies, install, open_target, require_room
from adapters.ledger.engines import parse_url
from adapters.ledger.store import SqlStore
from api.cli.running import note, operator_call, say, say_json
from api.cli.verifying import existing_database, show_progress
from api.custody import journal_for, notary_for
from api.settings import PREFIX, Settings
from application.audit.access_log import log_export
from application.audit.ports import Verification
from application.erasure.erasing import repeat_erasure
from application.ledger.ledger import system_time
from domain.refusals import InvalidInput


def backup(options: Namespace) -> None:
    settings, now = Settings(), system_time()
    path = options.file or options.out or Path(f"caseledger-{now:%Y%m%dT%H%M%SZ}.zip")
    with existing_database(settings), operator_call(settings) as call:
        notary = notary_for(cast(SqlStore, call.ledger.store).engine, settings)
        with replacing_archive(path) as out, staging(settings.home) as staged:
            written = write_backup(notary, out, staged, now, show_progress)
            log_export(call, "backup", written.position)
    _report(options, written, f"Wrote {path}", file=str(path))


def restore(options: Namespace) -> None:
    settings = Settings()
    with options.file.open("rb") as file, staging(settings.home) as staged:
        unpacked = unpack_backup(file, staged, show_progress)
        if options.dry_run:
            _report(options, unpacked, "The backup is sound, and nothing was restored")
            return
        held = hold_back_replies(staged)
        restored, repeated = _put(staged, unpacked, settings, options.force)
    _report(options, restored, "Restored", erasures_repeated=repeated, replies_held=held)
    if held:
        note(f"{held:,} queued replies are held, as they may have been sent since. See GET /v1/jobs/failed.")


def move(options: Namespace) -> int:
    settings = Settings()
    if parse_url(options.to) == parse_url(settings.database_url):
        raise InvalidInput("is the database that the ledger is in", "--to")
    with existing_database(settings) as engine, staging(settings.home) as staged:
        with opened(engine) as source:
            copied = stage(source, staged, show_progress)
        moved, _ = _put(staged, copied, _with_database(settings, options.to), options.force)
        with opened(engine) as source:
            late = source.last_position - copied.position
    _report(options, moved, "Copied", left_behind=late)
    if late:
        note(f"{late:,} events were written during the copy. Stop the service, and repeat with --force.")
    else:
        note("Set CASELEDGER_DATABASE_URL to the new database, and delete the old one once you are sure.")
    return 1 if late else 0


def _put(staged: Path, incoming: Verification, settings: Settings, force: bool) -> tuple[Verification, int]:
    """Erasures are repeated on the staged copy, so that the database never holds the erased data again."""
    journal = journal_for(incoming.ledger_id, settings)
    with closing(open_target(settings.database_url, force, settings.number("LOCK_TIMEOUT", 10))) as target:
        with opened(target.engine) as tables:
            require_room(tables, incoming.ledger_id, incoming.position, force)
        for entry in erasures_in(target):
            journal_for(target.ledger_id, settings).note(entry)
        repeated = 0
        if entries := journal.entries():
            with operator_call(_with_database(settings, url_of(staged))) as call:
                repeated = sum(repeat_erasure(call, entry) for entry in entries)
        installed = install(staged, target, force)
        with opened(target.engine) as tables:
            if count := notary_for(target.engine, settings).kept.set_aside(tables):
                note(
                    f"{count:,} kept checkpoints are later than this copy, and were renamed *.before-restore."
                )
    # Opening it builds the index tables.
    with operator_call(settings):
        return installed, repeated


def _with_database(settings: Settings, url: str) -> Settings:
    return Settings({**settings.environment, f"{PREFIX}DATABASE_URL": url})


def _report(options: Namespace, result: Verification, done: str, **more: Any) -> None:
    if options.json:
        say_json(result.model_dump(include={"ledger_id", "position", "hash", "texts", "files"}) | more)
        return
    say(f"{done}: {result.events:,} events and {result.files:,} files of the ledger {result.ledger_id}.")
    say(f"The hash at position {result.position} is {result.hash}.")
    if repeated := more.get("erasures_repeated"):
        say(f"Erasures repeated on it: {repeated:,}.")
