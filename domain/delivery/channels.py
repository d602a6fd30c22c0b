"""The channels that Caseledger delivers by, and what an address on each looks like."""

import re
from email.utils import getaddresses
from enum import StrEnum

from domain.accounts.identifiers import is_chat_id
from domain.refusals import InvalidInput


class Channel(StrEnum):
    EMAIL = "email"
    SLACK = "slack"
    TELEGRAM = "telegram"


CHAT_LENGTH = {Channel.SLACK: 4000, Channel.TELEGRAM: 4096}
"""The longest text that arrives as one message, in UTF-16 units."""

_SPELLINGS = {"mail": "email", "e_mail": "email", "smtp": "email"}
_PUBLIC = re.compile(
    r"(?:^|_)(?:public|reviews?|forum|social|x|twitter|weibo|facebook|instagram|linkedin|reddit|tiktok|douyin"
    r"|xiaohongshu|dianping|youtube|trustpilot|tripadvisor|yelp|app_store|google_play)(?:_|$)"
)
_PRIVATE = re.compile(r"_(?:dm|direct|private|messenger)(?:_|$)")
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_MAILBOX = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@[\w-]+(?:\.[\w-]+)*")
_CHATS = {
    Channel.SLACK: (re.compile(r"[#@]?[\w.-]+"), "a Slack channel or member id, such as C0123ABCD"),
    Channel.TELEGRAM: (re.compile(r"-?[0-9]{1,19}|@\w+"), "a Telegram chat id, such as 482910"),
}


def channel_name(text: str) -> str:
    name = re.sub(r"[\s-]+", "_", text.strip().casefold())
    return _SPELLINGS.get(name, name)


def delivered_by(name: str) -> Channel | None:
    """None for a channel such as `letter`, where a person carries the text over."""
    return next((channel for channel in Channel if channel == name), None)


def is_public(name: str) -> bool:
    return bool(_PUBLIC.search(name)) and not _PRIVATE.search(name)


def as_chat(subject: str | None, text: str) -> str:
    """Chat has no subject, so it becomes the first line."""
    return f"{subject}\n\n{text}" if subject else text


def chat_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def parse_address(channel: str, text: str, field: str = "to") -> str:
    """Exactly one recipient. `Ann Lee <ann@example.com>` gives the bare address."""
    text = text.strip()
    if len(text.splitlines()) != 1:
        raise InvalidInput("must be one recipient, on one line", field)
    by = delivered_by(channel)
    if by is Channel.EMAIL:
        found = [address for _, address in getaddresses([text])]
        if len(found) != 1 or not is_mailbox(found[0]) or not text.removesuffix(">").endswith(found[0]):
            raise InvalidInput("must be one mail address, such as ann@example.com", field)
        return found[0]
    if by and not _CHATS[by][0].fullmatch(text):
        raise InvalidInput(f"must be {_CHATS[by][1]}", field)
    return text


def is_mailbox(text: str) -> bool:
    # A mail library would decode an encoded word, and so reach another address than the one shown.
    return len(text) <= 254 and "=?" not in text and bool(_MAILBOX.fullmatch(text)) and not is_chat_id(text)
