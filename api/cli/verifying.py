"""`audit verify`. It opens the database by itself, since a damaged ledger may not load."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from adapters.audit.notes import note_in
from adapters.ledger.engines import connect, parse_url
from adapters.ledger.schema import UnusableDatabase
from api.cli.running import note, say, say_json
from api.key_and_journal import notary_for
from api.settings import Settings
from application.audit.ports import Verification


def verify(options: Namespace) -> int:
    notes = [note_in(path) for path in options.checkpoint]
    if options.bundle:
        from adapters.audit.bundle_reader import verify_bundle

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


@contextmanager
def existing_database(settings: Settings) -> Iterator[Engine]:
    url = parse_url(settings.database_url)
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").exists():
        raise UnusableDatabase(f"There is no ledger at {url.database}. Check CASELEDGER_HOME.")
    engine = connect(url, settings.lock_timeout)
    try:
        yield engine
    except DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        raise UnusableDatabase(f"The database cannot be read: {cause}") from None
    finally:
        engine.dispose()


def show_progress(done: int, total: int) -> None:
    note(f"Checked {done:,} of {total:,} events.")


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
    if not result.checkpoints:
        yield "Without --checkpoint, a shortened or wholly rewritten chain would pass too."
    elif not result.key_pinned:
        yield "The key was not pinned. Compare it with one that you got elsewhere, or give that as --key."


def _failed(result: Verification) -> Iterator[str]:
    first = result.first_bad_position
    yield "FAILED." if first is None else f"FAILED. The first bad position is {first}."
    yield from (problem.message for problem in result.problems)
