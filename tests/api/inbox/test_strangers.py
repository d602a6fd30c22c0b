"""A stranger who guesses a case's key triggers no exclusion."""

from tests.support.fixtures import sqlite_only

RESOLD = "We bought it from Gadget Barn."
INES = "ines@harbour.example"


def exemption(api, case):
    [row] = api.agent.get(f"{case}/sla")["rows"]
    return row["exemption_applies"], len(api.legal.get("/escalations")["items"])


def test_a_strangers_words_are_shown_and_trigger_nothing(api, channels):
    account = api.account(contacts=[{"name": "Ines Duarte", "email": INES}])
    api.ticket(case := api.case(account))
    for text in (f"About CL-1. {RESOLD}", RESOLD):
        channels.telegram(text)
    api.work()
    assert (len(channels.on(case)), exemption(api, case)) == (2, ("no", 0))
    assert [alert["kind"] for alert in api.agent.get(f"{case}/report")["alerts"]] == ["channel_from_stranger"]
    survivor = api.case(account)
    api.agent.post(f"{case}/merge", {"into": survivor.rpartition("/")[2], "reason": "The same."})
    assert exemption(api, survivor) == ("no", 0)
    channels.bridge(f"About CL-2. {RESOLD}", sender=INES)
    api.work()
    assert exemption(api, survivor) == ("pending_legal", 1)


@sqlite_only
def test_a_strangers_attachment_triggers_nothing(api, channels, telegram):
    api.ticket(case := api.case())
    channels.telegram(
        "About CL-1", document={"file_id": telegram.add_file(RESOLD.encode()), "file_name": "receipt.txt"}
    )
    api.work()
    assert [alert["kind"] for alert in api.agent.get(f"{case}/report")["alerts"]] == ["channel_from_stranger"]
    assert exemption(api, case) == ("no", 0)


@sqlite_only
def test_what_a_person_files_from_the_inbox_counts(api, channels):
    api.ticket(case := api.case())
    message = channels.telegram(RESOLD)["id"]
    api.work()
    api.agent.post(f"/inbox/{message}/link", {"case": "CL-1"})
    assert exemption(api, case) == ("pending_legal", 1)
