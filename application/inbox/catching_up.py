"""Slack gives up on a webhook after about six minutes, so its history is read for what never arrived."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Protocol

import structlog
from sqlalchemy import func, select

from application.inbox.ports import Arrival, Unusable
from application.inbox.receiving import receive_or_keep
from application.jobs import RetryLater, handles
from application.ledger.callers import Caller
from application.ledger.job_queue import Job
from application.ledger.reading import Reading
from application.ledger.use_cases import Call
from application.messages.intake import message_at
from domain.delivery.channels import Channel
from domain.messages import Message
from domain.routing.binding import Binding
from projections.indexes.routing import arrivals, bindings

EVERY = timedelta(minutes=10)

_OVERLAP = timedelta(minutes=5)
"""As far as the webhook lets Slack's clock differ from ours."""
_JUST_READ = timedelta(minutes=4)
_LAST_ROUND = "slack:history"

log = structlog.get_logger()


class SlackHistory(Protocol):
    """Both methods raise RetryLater."""

    def conversations(self) -> list[str]:
        """Those that the app is in, as far as Slack tells."""

    def since(self, conversation: str, moment: datetime) -> list[Arrival]:
        """What was written or edited after that, oldest first."""


@handles("catch_up_on_slack", every=EVERY, needs=SlackHistory)
def catch_up_on_slack(call: Call, _: Job) -> None:
    call = replace(call, caller=Caller.system(Channel.SLACK.value))
    history, began = call.ledger.ports[SlackHistory], call.ledger.clock()
    listed = history.conversations()
    with call.ledger.reading(call.caller) as ledger:
        known = _first_heard_of(ledger)
        # A channel that we know nothing of was joined since the last round, or has been silent.
        otherwise = _bookmark(ledger, _LAST_ROUND) or max(known.values(), default=began)
        starts = {
            id: _bookmark(ledger, f"{_LAST_ROUND}:{id}") or known.get(id, otherwise)
            for id in (*known, *listed)
        }
    # The longest wait comes first, and is not repeated, so that a rate limit starves no channel.
    for conversation, start in sorted(starts.items(), key=lambda pair: pair[1]):
        # Noted first, so that a failure cannot move a new channel's start.
        _note(call, f"{_LAST_ROUND}:{conversation}", start)
        if began - start < _JUST_READ:
            continue
        try:
            missed = history.since(conversation, start - _OVERLAP)
        except RetryLater as trouble:
            if trouble.after:
                raise
            log.warning("slack_history_not_read", cause=str(trouble))
            continue
        for arrival in missed:
            _take(call, arrival)
        _note(call, f"{_LAST_ROUND}:{conversation}", began)
    _note(call, _LAST_ROUND, began)


def _first_heard_of(ledger: Reading) -> dict[str, datetime]:
    """Where to start in each conversation that the ledger knows: at its binding, or its first message."""
    bound = select(bindings.c.id).where(
        bindings.c.channel == Channel.SLACK.value, bindings.c.scope == "conversation"
    )
    starts = {
        binding.terms.address: binding.history[0].recorded_at
        for binding in ledger.get_many(Binding, ledger.db.scalars(bound).all())
    }
    own = arrivals.c
    latest = (
        select(func.max(own.position)).where(own.channel == Channel.SLACK.value).group_by(own.conversation)
    )
    rows = ledger.db.execute(select(own.id, own.conversation).where(own.position.in_(latest))).all()
    return starts | {row.conversation: ledger.get(Message, row.id).received.recorded_at for row in rows}


def _take(call: Call, arrival: Arrival) -> None:
    row = arrival.row
    with call.ledger.reading(call.caller) as ledger:
        known = message_at(ledger, row.channel, row.source_id, row.sender)
    if known is None or (arrival.is_revision and known.text != row.text):
        whole = Unusable(Channel.SLACK.value, "not_taken", row.model_dump_json(), row.source_id or "")
        receive_or_keep(call.step, arrival, whole)


def _bookmark(ledger: Reading, name: str) -> datetime | None:
    stored = ledger.session.bookmarks.get(name)
    return datetime.fromisoformat(stored) if stored else None


def _note(call: Call, name: str, moment: datetime) -> None:
    with call.ledger.store.housekeeping() as session:
        session.bookmarks.put(name, moment.isoformat())
