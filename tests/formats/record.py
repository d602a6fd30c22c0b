"""Plays the story, and keeps its ledger as a fixture: `python -m tests.formats.record NAME`.

A released fixture is never recorded again. For a new event type or version, add a step to `story/` and
record under a new name.
"""

import json
import shutil
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from domain.events import EVENT_TYPES
from domain.policy.rules import Rules
from tests.formats.answers import answers_of
from tests.formats.dump import read_rows, write_tables
from tests.formats.shapes import current_shapes
from tests.formats.story.complaint import KEY
from tests.formats.story.plot import play
from tests.formats.story.stage import staged

LEDGERS = Path(__file__).parent / "ledgers"


def record(stage, folder):
    play(stage)
    folder.mkdir()
    stage.cli("audit", "export", "--case", KEY, "--out", folder / "case-bundle.zip")
    stage.cli("backup", folder / "backup.zip")
    moments = {"before_guidance": stage.before_guidance, "at_the_end": stage.last_position}
    (folder / "checkpoint.txt").write_bytes(stage.first_checkpoint.encode())
    write_tables(stage.ledger.store.engine, folder / "tables")
    if missing := EVENT_TYPES.keys() - {row["type"] for row in read_rows(folder / "tables", "events")}:
        raise SystemExit(f"Add a step to tests/formats/story that records {', '.join(sorted(missing))}.")
    said = {
        "now": stage.clock.now.isoformat(),
        "auditor_token": stage.api.auditor.token,
        "moments": moments,
        "answers": answers_of(stage.api.auditor, moments),
        "default_policy": Rules().model_dump(mode="json"),
    }
    (folder / "answers.json").write_bytes(json.dumps(said, indent=1, ensure_ascii=False).encode() + b"\n")
    lines = (json.dumps(pair) + "\n" for pair in current_shapes().items())
    (folder / "shapes.jsonl").write_bytes("".join(lines).encode())


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("name", help="the new fixture's folder under tests/formats/ledgers")
    parser.add_argument("--replace", action="store_true", help="only for a fixture that is not released yet")
    options = parser.parse_args()
    target = LEDGERS / options.name
    if target.exists() and not options.replace:
        parser.error(f"{options.name} exists. Keep it as it is, and choose a new name.")
    with TemporaryDirectory() as scratch:
        recorded = Path(scratch) / "recorded"
        with staged(Path(scratch)) as stage:
            record(stage, recorded)
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(recorded, target)
    print(f"Recorded {len(read_rows(target / 'tables', 'events'))} events of {len(EVENT_TYPES)} types.")


if __name__ == "__main__":
    main()
