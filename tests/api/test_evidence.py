from email.message import EmailMessage

import yaml

from tests.support.clients import TERMS

TICKETS = b"ticket_id,date,priority,response_time_h\nT-1,2026-05-20,P2,30\nT-2,someday,P2,30\n"


def upload(api, case, name, content):
    files = {"file": (name, content)}
    response = api.agent.request(
        "POST", f"{case}/evidence", headers={"Idempotency-Key": name.encode().hex()}, files=files
    )
    assert response.is_success, response.text
    return response.json()


def test_table_is_read_into_the_case_and_its_bad_row_is_named(api):
    case = api.case()
    uploaded = upload(api, case, "tickets.csv", TICKETS)
    assert [rejection[:6] for rejection in uploaded["rejections"]] == ["row 3:"]
    assert [ticket["ticket_id"] for ticket in api.agent.get(f"{case}/tickets")["items"]] == ["T-1"]


def test_same_bytes_are_stored_once_and_a_retry_gets_the_same_answer(api):
    case = api.case()
    first = upload(api, case, "tickets.csv", TICKETS)
    assert upload(api, case, "tickets.csv", TICKETS) == first
    renamed = upload(api, case, "copy.txt", TICKETS)
    assert (renamed["id"], renamed["outcome"], api.position) == (first["id"], "unchanged", first["position"])


def test_file_that_cannot_be_read_is_kept_and_never_served_as_a_page(api):
    case, content = api.case(), b"\x00\x01<script>\xff" * 50
    uploaded = upload(api, case, "页面.html", content)
    response = api.auditor.request("GET", f"{case}/evidence/{uploaded['id']}/content")
    assert uploaded["unread"]
    assert (response.content, response.headers["content-type"]) == (content, "application/octet-stream")
    assert response.headers["content-disposition"] == "attachment; filename*=UTF-8''%E9%A1%B5%E9%9D%A2.html"


def test_transcript_is_read_like_any_text(api):
    case = api.case()
    api.ticket(case)
    file = f"{case}/evidence/{upload(api, case, 'label.bin', bytes(range(200)))['id']}"
    api.agent.post(f"{file}/transcript", {"text": "Sold by: Brightline Wholesale"}, "PUT")
    api.agent.post(f"{file}/read")
    api.work()
    assert api.agent.get(file)["reader"] == "person"
    assert api.agent.get(f"{case}/sla")["rows"][0]["exemption_applies"] == "pending_legal"


def test_uploaded_guidance_rules_on_nothing(api):
    case = api.case(api.account(purchase_channel="Brightline Wholesale"))
    api.ticket(case)
    ruling = b"from: Legal\nsummary: Pay it.\nexclusion: non_authorized_channel\nexclusion_applies: false\n"
    assert "legal" in upload(api, case, "guidance.yaml", ruling)["unread"]
    assert api.agent.get(f"{case}/sla")["rows"][0]["exemption_applies"] == "pending_legal"


def test_uploaded_terms_are_only_proposed(api):
    account = api.account(terms=None)
    upload(api, api.case(account), "terms.yaml", yaml.safe_dump(TERMS).encode())
    assert [terms["confirmed"] for terms in api.agent.get(f"/accounts/{account}/contracts")["items"]] == [
        False
    ]


def test_table_attached_to_a_mail_is_kept_but_logs_no_ticket(api):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "ines@harbour.example", "help@kiln.example", "Our own records"
    mail.set_content("See the list.")
    mail.add_attachment(TICKETS, maintype="text", subtype="csv", filename="list.csv")
    case = api.case()
    uploaded = upload(api, case, "mail.eml", mail.as_bytes())
    files = api.agent.get(f"{case}/evidence")["items"]
    assert [(file["name"], file["attached_to"]) for file in files] == [
        ("mail.eml", None),
        ("list.csv", uploaded["id"]),
    ]
    assert [message["party"] for message in api.agent.get(f"{case}/messages")["items"]] == ["customer"]
    assert api.agent.get(f"{case}/tickets")["items"] == []


def test_empty_or_missing_file_is_refused(api):
    path = f"{api.case()}/evidence"
    assert api.agent.refused(422, path, files={"file": ("a.txt", b"")})["errors"][0]["field"] == "file"
    assert api.agent.refused(422, path, files={"other": ("a.txt", b"a")})["errors"][0]["field"] == "file"
