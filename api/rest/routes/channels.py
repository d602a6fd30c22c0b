"""Each webhook authenticates, commits, and only then acknowledges."""

from typing import Any
from urllib.parse import parse_qsl

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool

from adapters.slack import receiving as slack
from adapters.telegram import receiving as telegram
from api.rest.access import count_request, ledger_of
from api.rest.bodies import BoundedRequest, parse_json
from api.rest.parameters import Calling
from api.rest.problems import documented
from api.rest.routing import Routes
from api.settings import PREFIX, Settings
from application.inbox import bridge
from application.inbox.bridge import BridgeMessage
from application.inbox.clicks import Whisperer, decide
from application.inbox.ports import Delivery, Directory, Unusable
from application.inbox.receiving import Received, receive_or_keep
from application.ledger.callers import Caller
from application.ledger.ledger import Ledger
from application.ledger.use_cases import Call
from domain.refusals import InvalidInput, NotFound

MAX_WEBHOOK_BYTES = 1024 * 1024

_SLACK_EXAMPLE = {"type": "url_verification", "challenge": "3eZbrw1a"}
_TELEGRAM_EXAMPLE = {
    "update_id": 7,
    "message": {
        "message_id": 1,
        "date": 1777879800,
        "chat": {"id": 42, "type": "private"},
        "text": "Any news?",
    },
}

routes = Routes("Webhooks", prefix="/v1/webhooks")


class WebhookOff(NotFound):
    pass


def _described(operation_id: str, example: dict[str, Any], *headers: str) -> dict[str, Any]:
    parameters = [
        {"name": n, "in": "header", "required": True, "schema": {"type": "string"}} for n in headers
    ]
    body = {
        "required": True,
        "content": {"application/json": {"schema": {"type": "object"}, "example": example}},
    }
    return {
        "operation_id": operation_id,
        "responses": documented(401, 404, 413, 429, 503)
        | {200: {"content": {"application/json": {"example": {}}}}},
        "openapi_extra": {"parameters": parameters, "requestBody": body},
    }


@routes.router.post(
    "/slack", **_described("slack_webhook", _SLACK_EXAMPLE, "X-Slack-Signature", "X-Slack-Request-Timestamp")
)
async def slack_webhook(request: Request) -> Response:
    """Slack's events and button clicks, signed with the app's signing secret."""
    ledger = ledger_of(request)
    secret = _secret(ledger.ports[Settings].slack_signing_secret, "SLACK_SIGNING_SECRET")
    bounded = BoundedRequest(request, MAX_WEBHOOK_BYTES)
    timestamp = request.headers.get("x-slack-request-timestamp", "")
    slack.require_fresh(timestamp, ledger.clock())
    body = await bounded.body()
    slack.require_signed(secret, timestamp, request.headers.get("x-slack-signature", ""), body)
    count_request(ledger, "slack")
    is_form = "x-www-form-urlencoded" in request.headers.get("content-type", "").lower()
    is_form = is_form and not body.lstrip().startswith(b"{")
    return await run_in_threadpool(_slack_form if is_form else _slack_event, ledger, body)


@routes.router.post(
    "/telegram", **_described("telegram_webhook", _TELEGRAM_EXAMPLE, "X-Telegram-Bot-Api-Secret-Token")
)
async def telegram_webhook(request: Request) -> Response:
    """A bot's updates, with the secret token that the webhook was registered with."""
    ledger = ledger_of(request)
    given = request.headers.get("x-telegram-bot-api-secret-token", "")
    telegram.require_secret(
        _secret(ledger.ports[Settings].telegram_secret_token, "TELEGRAM_SECRET_TOKEN"), given
    )
    count_request(ledger, "telegram")
    body = await BoundedRequest(request, MAX_WEBHOOK_BYTES).body()
    return await run_in_threadpool(_telegram_update, ledger, body)


@routes.write("/bridge", bridge.relay)
def bridge_webhook(call: Calling, body: BridgeMessage) -> Received:
    """A message from any other channel. Post it again to edit or delete it."""
    return bridge.relay(call, body)


def _secret(secret: str | None, name: str) -> str:
    if secret:
        return secret
    raise WebhookOff(f"This webhook is off until {PREFIX}{name} is set.")


def _parsed(body: bytes) -> Any:
    """What is no JSON stays text, to be kept as it came."""
    try:
        return parse_json(body)
    except InvalidInput:
        return body.decode(errors="replace")


def _telegram_update(ledger: Ledger, body: bytes) -> Response:
    update = _parsed(body)
    return _taken(ledger, telegram.read_update(update), telegram.unused(update, "malformed"))


def _slack_event(ledger: Ledger, body: bytes) -> Response:
    payload = _parsed(body)
    if isinstance(payload, dict) and payload.get("type") == "url_verification":
        return JSONResponse({"challenge": payload.get("challenge")})
    can_ask = Directory in ledger.ports
    deliveries = slack.read_event(payload, ledger.ports[Directory] if can_ask else None)
    answers = [_taken(ledger, delivery, slack.unused(payload, "malformed")) for delivery in deliveries]
    return answers[0] if answers else JSONResponse({})


def _slack_form(ledger: Ledger, body: bytes) -> Response:
    form = dict(parse_qsl(body.decode(errors="replace")))
    if form.get("ssl_check"):
        return JSONResponse({})
    payload = _parsed(form["payload"].encode()) if "payload" in form else form
    if (click := slack.read_click(payload)) is None:
        unused = slack.unused(payload, "unknown_interaction")
        return _taken(ledger, unused, unused)
    text, afterwards = decide(ledger, click), None
    # Slack shows nothing of the answer to a click, so the clicker is told by a call of our own.
    if click.conversation and Whisperer in ledger.ports:
        afterwards = BackgroundTask(ledger.ports[Whisperer].tell, click.conversation, click.user, text)
    return JSONResponse({"response_type": "ephemeral", "text": text}, background=afterwards)


def _taken(ledger: Ledger, delivery: Delivery, whole: Unusable) -> Response:
    receipt = receive_or_keep(Call(ledger, Caller.system(whole.channel)), delivery, whole)
    return Response(receipt.model_dump_json(), media_type="application/json")
