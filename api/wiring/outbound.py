"""A channel's sender exists only once its settings do. Faulty settings stop the program at its start."""

from api.setting_values import parse_token, parse_web_url, parsed
from api.settings import PREFIX, Settings
from application.ledger.ledger import Ledger
from application.notifications.ports import (
    BriefingWriter,
    MailSender,
    SlackSender,
    StaffChats,
    TelegramSender,
)
from domain.delivery.channels import Channel, parse_address
from domain.refusals import InvalidInput

_CHAT_SETTINGS = {Channel.SLACK: "SLACK_STAFF_CHANNEL", Channel.TELEGRAM: "TELEGRAM_STAFF_CHAT"}


def wire(ledger: Ledger, settings: Settings) -> None:
    timeout = min(settings.number("SEND_TIMEOUT", 30) or 30, 600)
    chats = {
        channel: parse_address(channel, address, PREFIX + name)
        for channel, name in _CHAT_SETTINGS.items()
        if (address := settings.get(name))
    }
    ledger.ports.provide(StaffChats, lambda: StaffChats(chats))
    ledger.ports.provide(BriefingWriter, _briefing_writer)
    if settings.get("SMTP_URL"):
        mail = _mail_sender(settings, timeout)
        ledger.ports.provide(MailSender, lambda: mail)
    if settings.get("SLACK_BOT_TOKEN"):
        slack = _access(settings, "SLACK", "https://slack.com/api/")
        ledger.ports.provide(SlackSender, lambda: _slack_sender(*slack, timeout))
    if settings.get("TELEGRAM_BOT_TOKEN"):
        telegram = _access(settings, "TELEGRAM", "https://api.telegram.org")
        ledger.ports.provide(TelegramSender, lambda: _telegram_sender(*telegram, timeout))


def _briefing_writer() -> BriefingWriter:
    from adapters.reports.briefing import briefing_subject, briefing_text

    return lambda report: (briefing_subject(report), briefing_text(report))


def _mail_sender(settings: Settings, timeout: float) -> MailSender:
    from adapters.outbound.mail import parse_sender
    from adapters.outbound.smtp import SmtpSender, SmtpServer

    server = parsed(settings, "SMTP_URL", SmtpServer.from_url)
    if not settings.get("MAIL_FROM"):
        raise InvalidInput(f"is needed with {PREFIX}SMTP_URL", f"{PREFIX}MAIL_FROM")
    return SmtpSender(server, parsed(settings, "MAIL_FROM", parse_sender), timeout)


def _slack_sender(token: str, url: str, timeout: float) -> SlackSender:
    from adapters.outbound.slack import SlackPoster

    return SlackPoster(token, url, timeout)


def _telegram_sender(token: str, url: str, timeout: float) -> TelegramSender:
    from adapters.outbound.telegram import TelegramApi, TelegramPoster

    return TelegramPoster(TelegramApi(token, url, timeout))


def _access(settings: Settings, service: str, default_url: str) -> tuple[str, str]:
    token = parsed(settings, f"{service}_BOT_TOKEN", parse_token)
    return token, parsed(settings, f"{service}_API_URL", lambda url: parse_web_url(url or default_url))
