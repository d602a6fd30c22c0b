import pytest

from api.console import uploads
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only

FILES = {
    "tickets": "ticket id,company,opened at,mood\n1,Oak Marine,2026-05-04T09:00Z,cross\n",
    "accounts": "company,tier,renewal date,mood\nPier Bakery,gold,2026-09-01,calm\n",
    "transactions": "date,type,amount,currency,company,mood\n2026-05-04,revenue,90,USD,Oak Marine,x\n",
    "grants": "date,amount,currency,company,mood\n2026-05-04,90,USD,Oak Marine,x\n",
    "messages": "date,from,text,mood\n2026-05-04,ann@example.org,Hello there,x\n",
    "outages": "incident id,started at,ended at,mood\nINC-1,2026-05-04T06:00Z,2026-05-04T07:00Z,x\n",
}


@pytest.fixture
def manager(api):
    api.account("Oak Marine", None)
    return Visitor(api, api.manager)


def preview(visitor, text, **typed):
    return visitor.send(visitor.open("/import").form("/file"), {"file": ("in.csv", text.encode())}, **typed)


def confirm(visitor, page, **typed):
    # As a browser sends a form whose file field is empty.
    return visitor.send(page.form("/file"), {"file": ("", b"")}, intent="import", **typed)


@pytest.mark.parametrize("kind", FILES)
def test_each_kind_is_previewed_with_its_columns_and_then_imported(api, manager, kind):
    before = api.position
    page = preview(manager, FILES[kind], kind=kind, intent="import")
    assert (page.status, api.position) == (200, before)
    assert "Not used mood" in page.section("columns")
    assert "New1" in confirm(manager, page).text.replace(" ", "")
    assert api.position > before


def test_kind_is_told_from_the_file_and_a_changed_setting_gets_a_new_preview(api, manager):
    page, before = preview(manager, FILES["tickets"]), api.position
    assert page.form("/file").fields["kind"] == "tickets"
    assert "new preview" in confirm(manager, page, timezone="Asia/Tokyo").text
    assert api.position == before


def test_ambiguous_file_stays_with_its_form_and_the_message_names_the_field(api, manager):
    refused = preview(manager, "ticket id,company,opened at\n1,Oak Marine,03/04/2026\n", kind="tickets")
    assert (refused.status, "set “Order of dates”" in refused.text, "--" in refused.text) == (
        422,
        True,
        False,
    )
    confirm(manager, confirm(manager, refused, date_order="dmy"))
    assert api.agent.get("/cases/CL-1/tickets/1")["opened_at"] == "2026-04-03"


def test_file_of_megabytes_is_carried_whole_and_a_larger_one_is_asked_for_again(api, manager, monkeypatch):
    text = FILES["accounts"] + "".join(f"Firm {n},gold,2026-09-01,{'x' * 60_000}\n" for n in range(20))
    assert "New21" in confirm(manager, preview(manager, text, kind="accounts")).text.replace(" ", "")
    monkeypatch.setattr(uploads, "MAX_CARRIED_BYTES", 10)
    page = preview(manager, FILES["tickets"])
    assert "Choose it again" in page.text
    again = manager.send(page.form("/file"), {"file": ("in.csv", FILES["tickets"].encode())}, intent="import")
    assert "Imported in.csv" in again.text
