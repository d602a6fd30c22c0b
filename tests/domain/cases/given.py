"""Given these events, when a command runs, then it records these, or is refused and records nothing."""

from contextlib import contextmanager
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from domain.actors import Actor, Role, Stamp
from domain.cases.case import Case, CaseOpened

NOW = datetime(2026, 5, 4, 9, tzinfo=UTC)
ACCOUNT = uuid4()


def stamp(role, at=NOW):
    return Stamp(Actor(uuid4(), role, "rest"), uuid4(), at)


AGENT, MANAGER, LEGAL = stamp(Role.AGENT), stamp(Role.MANAGER), stamp(Role.LEGAL)


def given(*events, key=None):
    """A case that an agent opened, replayed from its entries as it would be from the ledger."""
    case = Case.start(CaseOpened(account_id=ACCOUNT, number=7, title="The winch stalls", key=key), AGENT)
    for event in events:
        case.record(event, AGENT)
    return Case.replay(case.collect_events())


def recorded(case):
    return [entry.event for entry in case.collect_events()]


@contextmanager
def refused(refusal, *cases):
    versions = [case.version for case in cases]
    with pytest.raises(refusal):
        yield
    assert [event for case in cases for event in recorded(case)] == []
    assert [case.version for case in cases] == versions
