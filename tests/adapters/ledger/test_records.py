import json
from datetime import UTC, date, datetime
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.ledger.records import UnknownRecord, decode, encode
from domain.actors import Actor, Role, Stamp
from domain.cases.case import CaseRetitled
from domain.events import EVENT_TYPES, Entry
from domain.model import storable

ID = UUID(int=1)
STAMP = Stamp(Actor(UUID(int=2), Role.AGENT, "rest"), UUID(int=3), datetime(2026, 5, 4, 7, 30, tzinfo=UTC))


def retitled(title="Ovens"):
    return Entry(ID, 2, CaseRetitled(title=title), STAMP, date(2026, 5, 3), 9)


def test_record_layout_is_format_1(monkeypatch):
    monkeypatch.setattr("secrets.token_bytes", bytes)
    assert encode(retitled(), UUID(int=4))[0] == (
        b'{"format":1,"ledger":"00000000-0000-0000-0000-000000000004","position":9,'
        b'"stream":"00000000-0000-0000-0000-000000000001","version":2,"type":"case.retitled","schema_version":1,'
        b'"command_id":"00000000-0000-0000-0000-000000000003","causation_id":null,'
        b'"actor":{"principal_id":"00000000-0000-0000-0000-000000000002","role":"agent","channel":"rest"},'
        b'"occurred_at":"2026-05-03","recorded_at":"2026-05-04T07:30:00.000000+00:00",'
        b'"data":{"title":{"$vault":0,"hmac":'
        b'"8b8771e6e38826776bec51e7424054cf031686f0abb46300ef11347a27f2c4b9"}}}'
    )


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_comes_back_as_it_was_stored(title):
    state, vault = encode(retitled(title), ID)
    entry = decode(state, dict(enumerate(sealed.text for sealed in vault)))
    assert (entry.event.title, entry.stamp, entry.occurred_at) == (storable(title), STAMP, date(2026, 5, 3))


def test_equal_texts_get_different_digests():
    assert encode(retitled(), ID)[0] != encode(retitled(), ID)[0]


@pytest.mark.parametrize("newer", [{"format": 2}, {"type": "case.teleported"}, {"schema_version": 2}])
def test_event_from_a_newer_release_is_refused_not_skipped(newer):
    record = json.loads(encode(retitled(), ID)[0]) | newer
    with pytest.raises(UnknownRecord, match="position 9"):
        decode(json.dumps(record).encode(), {})


def test_old_version_is_upcast_on_load(monkeypatch):
    class Renamed(CaseRetitled):
        schema_version = 2
        heading: str

        @classmethod
        def upcast(cls, version, data):
            return data | {"heading": f"from version {version}"}

    state = encode(retitled(), ID)[0]
    monkeypatch.setitem(EVENT_TYPES, "case.retitled", Renamed)
    assert decode(state, {0: "Ovens"}).event.heading == "from version 1"
