"""The story, played by today's code. Every name, address and free text in it holds the marker."""

from sqlalchemy import text

from domain.events import EVENT_TYPES
from tests.formats.story.oversight import ERASED_ADDRESS, ERASED_NAME
from tests.formats.story.plot import play
from tests.formats.story.stage import MARKER, staged
from tests.support.personal_data import files_holding, tables_holding


def test_personal_text_reaches_no_event_job_feed_or_log(tmp_path):
    with staged(tmp_path) as stage:
        jobs, work = [], stage.api.work

        def look_and_work():
            with stage.ledger.store.engine.connect() as db:
                jobs.extend(db.execute(text("SELECT kind, key, payload, error FROM jobs")))
            work()

        stage.api.work = look_and_work
        play(stage)
        feed = stage.api.auditor.get("/events", limit=500)
        holders = {name for name in tables_holding(stage.ledger, MARKER) if not name.startswith("ix_")}

    assert (feed["next"], {event["type"] for event in feed["items"]}) == (None, EVENT_TYPES.keys())
    # Erasure clears these three, and the indexes.
    assert holders == {"vault", "files", "receipts"}
    webhooks = [delivery.body for delivery in stage.receiver.deliveries]
    for place in (feed["items"], jobs, webhooks, stage.logs.getvalue().splitlines()):
        assert place
        assert [one for one in place if MARKER in repr(one).casefold()] == []
    assert files_holding(tmp_path / "home", ERASED_ADDRESS, *ERASED_NAME.split()) == []
