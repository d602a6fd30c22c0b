"""Setting up Telegram, and fetching mail."""

import re
from argparse import Namespace

from adapters.telegram.receiving import KINDS
from adapters.telegram.sending import TelegramApi
from api.cli.arguments import Commands, Parsers
from api.cli.ledger import operator_call
from api.cli.running import say, say_json
from api.settings import PREFIX, Settings
from application.delivery.ports import MaybeSent, NotSent
from application.inbox.mailbox import fetch_mail
from application.inbox.ports import READ_ATTACHMENT, READ_MESSAGE, Mailbox
from application.jobs import RetryLater, Worker
from domain.refusals import InvalidInput, Unavailable


def register(parsers: Parsers) -> None:
    telegram = Commands(parsers["telegram"])
    webhook = telegram.add("register", "Have Telegram post the bot's updates to this service", _set_webhook)
    webhook.add_argument(
        "url", metavar="URL", help="the service's public address, such as https://cases.example"
    )
    telegram.add("unregister", "Have Telegram stop posting updates", _delete_webhook)

    mail = Commands(parsers["mail"])
    mail.add("fetch", "Take new mail in now, as the worker does by itself", _fetch, json=True)


def _set_webhook(options: Namespace) -> None:
    secret = Settings().telegram_secret_token or ""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret):
        raise InvalidInput("must be set, to 1–256 letters, digits, _ or -", f"{PREFIX}TELEGRAM_SECRET_TOKEN")
    if not re.fullmatch(r"https://[^\s/?#]+[^\s?#]*", options.url):
        raise InvalidInput("must start with https://, which Telegram demands, and have no query", "URL")
    path = "/v1/webhooks/telegram"
    url = options.url.rstrip("/").removesuffix(path) + path
    _call_telegram("setWebhook", {"url": url, "secret_token": secret, "allowed_updates": KINDS})
    say(f"Telegram now posts to {url}.")


def _delete_webhook(_: Namespace) -> None:
    _call_telegram("deleteWebhook", {})
    say("Telegram has stopped posting. It keeps updates for 24 hours.")


def _call_telegram(method: str, parameters: dict[str, object]) -> None:
    settings = Settings()
    if not settings.telegram_bot_token:
        raise InvalidInput("must be set, to the token that @BotFather gave", f"{PREFIX}TELEGRAM_BOT_TOKEN")
    try:
        TelegramApi(settings.telegram_bot_token, settings.telegram_api_url).call(method, parameters)
    except (NotSent, MaybeSent) as error:
        advice = "Check the bot token, and that the URL is public, on port 443, 80, 88 or 8443."
        raise Unavailable(f"Telegram did not confirm {method} ({error.cause}). {advice}") from None


def _fetch(options: Namespace) -> None:
    with operator_call() as call:
        if Mailbox not in call.ledger.ports:
            raise InvalidInput("must be set; see docs/mail.md", f"{PREFIX}IMAP_URL")
        try:
            count = fetch_mail(call)
        except RetryLater as error:
            raise Unavailable(f"The mailbox could not be read ({error}). See docs/mail.md.") from None
        Worker(call.ledger).drain([READ_MESSAGE, READ_ATTACHMENT])
    if options.json:
        say_json({"fetched": count})
    else:
        say(f"Mails fetched: {count}.")
