"""The mailbox, and what intake asks of the chat services. Faulty settings stop the program at its start."""

from datetime import date

from api.setting_values import parsed
from api.settings import PREFIX, Settings
from application.inbound.clicks import Whisperer
from application.inbound.ports import ChatFiles, Mailbox
from application.ledger.ledger import Ledger
from domain.refusals import InvalidInput

SLACK_API, TELEGRAM_API = "https://slack.com/api/", "https://api.telegram.org"


def wire(ledger: Ledger, settings: Settings) -> None:
    ledger.ports.provide(ChatFiles, lambda: _downloader(settings))
    if token := settings.get("SLACK_BOT_TOKEN"):
        ledger.ports.provide(Whisperer, lambda: _whisperer(token, settings.get("SLACK_API_URL") or SLACK_API))
    if settings.get("IMAP_URL"):
        mailbox = _mailbox(settings)
        ledger.ports.provide(Mailbox, lambda: mailbox)


def _downloader(settings: Settings) -> ChatFiles:
    from adapters.inbound.downloads import Downloader
    from adapters.outbound.telegram import TelegramApi

    token = settings.get("TELEGRAM_BOT_TOKEN")
    telegram = TelegramApi(token, settings.get("TELEGRAM_API_URL") or TELEGRAM_API) if token else None
    return Downloader(settings.get("SLACK_BOT_TOKEN"), settings.get("SLACK_API_URL") or SLACK_API, telegram)


def _whisperer(token: str, url: str) -> Whisperer:
    from adapters.inbound.slack_answers import SlackWhisperer

    return SlackWhisperer(token, url)


def _mailbox(settings: Settings) -> Mailbox:
    from adapters.inbound.imap import ImapMailbox, ImapServer

    server = parsed(settings, "IMAP_URL", lambda url: ImapServer.from_url(url, settings.get("IMAP_PASSWORD")))
    try:
        since = date.fromisoformat(written) if (written := settings.get("IMAP_SINCE")) else None
    except ValueError:
        raise InvalidInput("must be a date, such as 2026-05-01", f"{PREFIX}IMAP_SINCE") from None
    pause = min(max(1, settings.number("IMAP_POLL_SECONDS", 30)), 86_400)
    return ImapMailbox(server, pause, settings.get("IMAP_AUTHSERV_ID"), since)
