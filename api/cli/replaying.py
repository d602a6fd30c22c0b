"""`audit replay`, from the database or from a bundle."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from adapters.audit.bundle_reader import load_bundle
from adapters.audit.replay_text import changes_markdown, replay_markdown
from api.cli.running import operator_call, say, say_json
from api.composition import open_ledger
from api.settings import PREFIX, Settings
from application.audit.replay import changes_since, replay_case
from application.ledger.callers import Caller
from application.ledger.use_cases import Call


def replay(options: Namespace) -> None:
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
