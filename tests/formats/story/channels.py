"""Messages in, and replies, briefings and feeds out, with every way in which they can go wrong."""

import json

from tests.formats.story.complaint import CASE, CUSTOMER, KEY, MANAGER
from tests.formats.story.stage import WHY
from tests.support.compensation import propose, step
from tests.support.replies import approved, consent, draft, path, queued

TEXT = "We are still testing Quokka's chiller, and I will write again on Friday."


def messages_arrive(stage):
    api, channels = stage.api, stage.channels
    channels.bind("slack", conversation="CQUOKKA", party="engineering", name="quokka-engineering")
    old = channels.bind("telegram", conversation="-4711", name="Quokka's old group", party="support")
    api.admin.post(f"/bindings/{old['id']}", method="DELETE")
    log = stage.slack.add_file("quokka.txt", b"E-42 at Quokka, 05:10")
    files = [
        {"id": "F1", "name": "quokka.txt", "url_private_download": log},
        {"id": "F2", "name": "quokka lost.txt", "url_private_download": f"{log}.gone"},
    ]
    channels.slack(f"{KEY}: I suspect the customer's power supply at Quokka.", "CQUOKKA", user="UQUOKKA")
    stage.wait(minutes=5)
    confirmed = "Confirmed: E-42 on the KC-90 is a firmware bug, as Quokka said."
    channels.slack(confirmed, "CQUOKKA", user="UQUOKKA", subtype="file_share", files=files)
    channels.telegram("Hello from Quokka", **{"from": {"id": 4711, "first_name": "Quokka"}})
    channels.telegram_body(json.dumps({"update_id": 9_000_001, "poll": {"question": "Quokka?"}}))
    ids = {"conversation_id": "quokka-chat", "message_id": "quokka-9", "sender": "wx-quokka"}
    channels.bridge("Is anyone there? Quokka here.", author="Ola Quokka", **ids)
    api.work()
    first, second = (f"/inbox/{id}" for id in channels.inbox("id"))
    api.agent.post(f"{first}/dismiss", WHY)
    api.agent.post(f"{first}/restore")
    api.agent.post(f"{second}/link", {"case": KEY})
    ended = api.case(api.account("Quokka Cafe", terms=None), title="Quokka's cold coffee")
    api.agent.post(f"{ended}/close", {})
    api.agent.post(f"{ended}/messages", {"party": "customer", "text": "One more thing, says Quokka."})
    api.agent.post(f"{ended}/reopen", {})


def replies(stage):
    api, smtp, to = stage.api, stage.smtp, {"to": CUSTOMER, "subject": "Quokka's chiller"}
    rash = draft(api.agent, CASE, "Dear [Quokka], this is caused by a bug in our firmware.", **to)
    api.agent.post(path(rash), {"text": TEXT}, method="PATCH")
    api.manager.post(path(rash, "reject"), WHY)
    api.agent.post(path(approved(api, CASE, TEXT, **to), "withdraw"), WHY)
    api.agent.post(f"{CASE}/phone-answers", {"to": "Solveig Quokka", "text": TEXT})
    api.agent.post(f"{CASE}/chat-answers", {"to": "Solveig Quokka", "text": TEXT})
    priced = draft(api.agent, CASE, "Quokka's plan costs $20. A refund for Quokka takes a week.", **to)
    answers = {"promises": [], "not_promised": priced["unexplained"], "checklist": priced["checklist"]}
    api.manager.post(path(priced, "approve"), consent(priced, **answers))
    api.agent.post(path(priced, "withdraw"), WHY)
    api.work()

    smtp.answer_next("451 Quokka is busy")
    queued(api, CASE, TEXT, **to)
    stage.wait(hours=1)
    smtp.refusals["gone@quokka.example"] = "550 No such user gone@quokka.example"
    queued(api, CASE, TEXT, to="gone@quokka.example")
    stage.telegram.drop_next()
    doubtful = queued(api, CASE, TEXT, channel="telegram", to="4711")
    api.work()
    api.manager.post(path(doubtful, "confirm-sent"), WHY)

    shop = api.case(api.account("Quokka Kiosk", terms=None), title="Quokka's late parcel")
    offer = propose(api.agent, shop, 50, **WHY)
    queued(api, shop, "We will credit Quokka 50 USD.", to="kiosk@quokka.example")
    api.agent.post(step(shop, offer, "withdraw"), WHY)


def briefings(stage):
    smtp = stage.smtp
    for trouble in (lambda: smtp.answer_next("451 Quokka is busy"), smtp.drop_next):
        trouble()
        stage.api.agent.post(f"{stage.side}/briefings", {"to": MANAGER})
        stage.wait(hours=1)
    smtp.answer_next("554 Quokka takes no mail")
    stage.api.agent.post(f"{CASE}/briefings", {"to": MANAGER})


def feeds(stage):
    admin, url = stage.api.admin, f"{stage.receiver.url}/quokka"
    created = admin.post("/subscriptions", {"url": url, "types": ["case.retitled"], "description": "Quokka"})
    feed = f"/subscriptions/{created['id']}"
    admin.post(feed, {"description": "Quokka's helpdesk"}, method="PATCH")
    admin.post(f"{feed}/rotate-secret", {})
    stage.receiver.script.append(500)
    retitled = stage.api.agent.post(CASE, {"title": "Quokka's chillers stop"}, method="PATCH")
    stage.api.work()
    admin.post(f"{feed}/skip", {"position": retitled["position"]})
    admin.post(f"{feed}/redeliver", {})
    stage.wait(minutes=1)
    admin.post(f"{feed}/disable")
    admin.post(f"{feed}/enable")
    admin.post(feed, method="DELETE")
