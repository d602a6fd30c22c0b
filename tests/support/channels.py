"""Writes to the webhooks as Slack, Telegram and a bridge do."""

import json
from email.message import EmailMessage
from itertools import count
from urllib.parse import urlencode

from slack_sdk.signature import SignatureVerifier

SECRETS = {"SLACK_SIGNING_SECRET": "signing-secret-for-tests", "TELEGRAM_SECRET_TOKEN": "telegram_secret-1"}

_numbers = count(1)


class Channels:
    def __init__(self, api):
        self.api = api

    def signed(self, body, secret=SECRETS["SLACK_SIGNING_SECRET"], age=0, media_type="application/json"):
        timestamp = str(int(self.api.ledger.clock().timestamp()) - age)
        signature = SignatureVerifier(secret).generate_signature(timestamp=timestamp, body=body)
        headers = {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": signature}
        return self.api.http.post(
            "/v1/webhooks/slack", content=body, headers=headers | {"Content-Type": media_type}
        )

    def slack_event(self, event, **envelope):
        payload = {"type": "event_callback", "team_id": "T1", "api_app_id": "A1", "token": "legacy-token"}
        payload |= {"event_id": f"Ev{next(_numbers)}", "event": event} | envelope
        return _acknowledged(self.signed(json.dumps(payload)))

    def slack(self, text, channel="C1", **fields):
        """Gives the receipt, with the message's `ts`."""
        stamp = f"{int(self.api.ledger.clock().timestamp())}.{next(_numbers):06}"
        event = {"type": "message", "channel": channel, "user": "U1", "text": text, "ts": stamp} | fields
        return self.slack_event(event) | {"ts": event["ts"]}

    def click(self, user, action_id, value, stamp=None):
        action = {"action_id": action_id, "value": value, "action_ts": stamp or f"1.{next(_numbers)}"}
        payload = {
            "type": "block_actions",
            "user": {"id": user},
            "channel": {"id": "C9"},
            "actions": [action],
        }
        body = urlencode({"payload": json.dumps(payload)})
        return _acknowledged(self.signed(body, media_type="application/x-www-form-urlencoded"))["text"]

    def telegram_body(self, body, secret=SECRETS["TELEGRAM_SECRET_TOKEN"]):
        headers = {"X-Telegram-Bot-Api-Secret-Token": secret} if secret else {}
        return self.api.http.post("/v1/webhooks/telegram", content=body, headers=headers)

    def telegram(self, text, chat=4711, kind="message", **fields):
        """`chat` is a private chat's id, or a whole chat. Gives the receipt, with the `message_id`."""
        chat = chat if isinstance(chat, dict) else {"id": chat, "type": "private"}
        message = {
            "message_id": next(_numbers),
            "date": int(self.api.ledger.clock().timestamp()),
            "chat": chat,
        }
        message |= {"from": {"id": abs(chat["id"]), "first_name": "Ines"}, "text": text} | fields
        update = json.dumps({"update_id": next(_numbers), kind: message})
        return _acknowledged(self.telegram_body(update)) | {"message_id": message["message_id"]}

    def bridge(self, text, **fields):
        number = next(_numbers)
        body = {
            "source": "wechat",
            "conversation_id": f"c{number}",
            "message_id": number,
            "sender": "wx-ines",
        }
        return self.api.bridge.post("/webhooks/bridge", body | {"text": text} | fields)

    def bind(self, channel, **terms):
        return self.api.admin.post("/bindings", {"channel": channel} | terms)

    def on(self, case, field="text"):
        return [one[field] for one in self.api.agent.get(f"{case}/messages")["items"] if not one["retracted"]]

    def inbox(self, field="text", **params):
        return [item[field] for item in self.api.agent.get("/inbox", **params)["items"]]

    def kept(self, field="cause"):
        return [item[field] for item in self.api.agent.get("/inbox/unusable")["items"]]

    def findings(self, case):
        return {finding["finding_type"] for finding in self.api.agent.get(f"{case}/findings")["items"]}


def mail(text, sender="Ines Duarte <ines@harbour.example>", checked=None, files=(), **headers):
    """`checked` is our own mail server's DMARC verdict."""
    message = EmailMessage()
    if checked:
        domain = sender.rpartition("@")[2].strip(">")
        message["Authentication-Results"] = f"mx.ovens.example; dmarc={checked} header.from={domain}"
    usual = {
        "From": sender,
        "To": "support@ovens.example",
        "Subject": "Ovens",
        "Date": "29 May 2026 10:00 +0000",
    }
    usual["Message-ID"] = f"<{next(_numbers)}@sender.example>"
    for name, value in (usual | {name.replace("_", "-"): value for name, value in headers.items()}).items():
        if value:
            message[name] = value
    message.set_content(text)
    for name, content in files:
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


def _acknowledged(response):
    assert response.status_code == 200, response.text
    return response.json()
