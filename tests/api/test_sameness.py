"""An equal id or an equal file never makes two customers' records one."""

import io
import json
import zipfile

import pytest

from domain.model import ERASED
from tests.support.mixing import file_under_both
from tests.support.personal_data import say, texts, upload

BANK, RATTLE = (
    "Please refund to IBAN DE02 1203 0000 0000 2020 51.",
    "Our mixer rattles and we are losing orders.",
)
CONTRACT = (
    b"account: Alder Mills\nstarts: 2026-01-01\ntargets:\n- {metric: response, priority: P2, within: 24h}\n"
)


def chat(*rows):
    return "\n".join(["Message ID,Conversation,Date,Party,Text", *rows]).encode()


def one_line(text):
    return chat(f"1,,2026-05-20T09:00:00Z,customer,{text}")


@pytest.fixture
def cases(api):
    return [api.case(api.account(name, terms=None), key=name[:5]) for name in ("Alder Mills", "Birch Foods")]


def bundle(api, case):
    with zipfile.ZipFile(io.BytesIO(api.auditor.request("GET", f"{case}/bundle").content)) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode()


def test_two_folders_numbered_from_one_each_get_their_own_report(cli, tmp_path):
    for name, text in {"Alder": BANK, "Birch": RATTLE}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "chat.csv").write_bytes(one_line(text))
        cli("analyze", name, "--account", name)
    report = (tmp_path / "output/Birch/complaint_resolution_report.md").read_text()
    assert ("IBAN" in report, "mixer rattles" in report) == (False, True)


@pytest.mark.parametrize("door", ["upload", "post", "bridge"])
def test_an_id_counts_only_within_its_account(api, cases, door):
    for _ in range(2):
        for case, text in zip(cases, (BANK, RATTLE), strict=True):
            if door == "upload":
                upload(api, case, "chat.csv", one_line(text))
            elif door == "post":
                say(api, case, text, source_id="1", channel="chat")
            else:
                ids = {"source": "chat", "conversation_id": "1", "message_id": "1", "sender": "visitor"}
                api.bridge.post("/webhooks/bridge", ids | {"text": text, "case": case.rpartition("/")[2]})
    assert [texts(api, case) for case in cases] == [[BANK], [RATTLE]]


def test_an_id_counts_only_within_its_conversation(api, cases):
    rows = ["1,a,2026-05-20,customer,Hello", "1,b,2026-05-20,customer,Hello", "1,c,2026-05-20,customer,Help"]
    upload(api, cases[0], "chat.csv", chat(*rows))
    upload(api, cases[0], "again.csv", chat(*reversed(rows)))
    assert texts(api, cases[0]) == ["Hello", "Hello", "Help"]


def test_a_message_moved_to_its_customer_stays_there_and_leaves_no_text_behind(api, cases):
    wrong, right = cases
    upload(api, wrong, "chat.csv", one_line(BANK))
    message = api.agent.get(f"{wrong}/messages")["items"][0]["id"]
    api.manager.post(f"{wrong}/messages/{message}/move", {"to": "Birch", "reason": "Misfiled."})
    upload(api, wrong, "again.csv", one_line(BANK) + b"\n")
    assert (texts(api, wrong), texts(api, right)) == ([], [BANK])
    views = [api.agent.get(f"{wrong}/{view}") for view in ("timeline", "report")]
    assert "IBAN" not in json.dumps(views)
    assert ERASED in json.dumps(views)


def test_what_is_noted_of_a_file_stays_with_its_filing(api, cases):
    own, other = cases
    first = upload(api, own, "terms.yaml", CONTRACT)
    before = api.agent.get(f"{own}/evidence"), api.agent.get(f"{own}/timeline")
    second = upload(api, other, "birch.yaml", CONTRACT)
    assert (first["unread"], "another customer" in second["unread"]) == (None, True)
    assert (api.agent.get(f"{own}/evidence"), api.agent.get(f"{own}/timeline")) == before
    assert "birch" not in bundle(api, own).casefold()


def test_an_export_with_another_customers_unchanged_rows_is_left_out_of_a_bundle(api, cases):
    rows = "Ticket ID,Account,Date,Issue\nT-1,Alder Mills,2026-05-20,Oven\nT-2,Birch Foods,2026-05-20,Mixer"
    upload(api, cases[1], "first.csv", rows.encode())
    upload(api, cases[0], "second.csv", rows.encode() + b"\n")
    assert "Birch" not in bundle(api, cases[0])


def test_reports_and_replays_count_other_customers_and_staff_see_who(api, cases):
    for number, case in enumerate(cases):
        api.ticket(case, f"T-{number}", product="Oven Pro", fault="E-17")
    case = cases[0]
    assert "Birch Foods" in json.dumps(api.agent.get(f"{case}/findings"))
    for view in ("report", "report?format=markdown", "replay", "findings?format=csv", "briefing"):
        shown = api.manager.request("GET", f"{case}/{view}").text
        assert ("1 other account" in " ".join(shown.split()), "Birch" in shown) == (True, False), view
    assert ("1 other account" in bundle(api, case), "Birch" in bundle(api, case)) == (True, False)


def test_an_upgrade_lists_what_an_earlier_release_filed_under_two_accounts(api, cases, ledger, cli):
    message = say(api, cases[0], BANK)["id"]
    file_under_both(ledger, message, cases[1])
    with ledger.store.writing() as session:
        session.bookmarks.put("indexes", "those of another release")
    listed = cli("shared-records", "--json")
    assert "filed_under_several_accounts" in listed.err
    assert [(one["id"], one["cases"]) for one in listed.json["items"]] == [(message, ["Alder", "Birch"])]
    api.manager.post(f"{cases[1]}/messages/{message}/move", {"to": "Alder", "reason": "It is theirs."})
    assert api.manager.get("/shared-records")["items"] == []
    assert [texts(api, case) for case in cases] == [[BANK], []]
