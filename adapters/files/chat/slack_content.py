"""The words and files in a Slack message, its cards and what it forwards."""

from collections.abc import Iterator, Mapping
from typing import Any

from adapters.files.chat.export import Message

MAX_DEPTH = 16


def forwards_in(message: Message, depth: int = 0) -> Iterator[Message]:
    """A forward comes as a card, which may hold further forwards."""
    for card in message.get("attachments") or () if depth < MAX_DEPTH else ():
        if card.get("is_share"):
            yield card
            for inner in (card, *_originals(card)):
                yield from forwards_in(inner, depth + 1)


def words_in(message: Message) -> str:
    """With Slack's markup. A link's preview counts only where there is nothing else."""
    own = message.get("text") or _in_blocks([message.get("blocks"), *_originals(message)])
    cards = [card for card in message.get("attachments") or () if not card.get("is_share")]
    cards = [card for card in cards if not (own and (card.get("from_url") or card.get("original_url")))]
    return "\n".join(filter(None, (own, *map(_in_card, cards)))) or message.get("fallback") or ""


def _originals(card: Message) -> list[Message]:
    found = [card.get("message"), *(entry.get("message") for entry in card.get("message_blocks") or ())]
    return [message for message in found if isinstance(message, Mapping)]


def _in_card(card: Message) -> str:
    fields = (f"{field.get('title') or ''}: {field.get('value') or ''}" for field in card.get("fields") or ())
    parts = (
        card.get("pretext"),
        card.get("title"),
        card.get("text"),
        *fields,
        _in_blocks(card.get("blocks")),
    )
    return "\n".join(filter(None, parts)) or card.get("fallback") or ""


def _in_blocks(block: Any, depth: int = 0, between: str = "\n") -> str:
    if depth > MAX_DEPTH or not isinstance(block, list | Mapping):
        return block if isinstance(block, str) else ""
    if isinstance(block, list):
        return between.join(filter(None, (_in_blocks(inner, depth + 1) for inner in block)))
    if block.get("type") in ("actions", "button"):
        return ""
    if block.get("type") == "table":
        return "\n".join(_in_blocks(row, depth + 1, " | ") for row in block.get("rows") or ())
    is_running = block.get("type") in ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
    inner = (block.get(key) for key in ("text", "fields", "elements", "blocks"))
    found = (_in_blocks(part, depth + 1, "" if is_running else "\n") for part in inner)
    return "\n".join(filter(None, found)) or block.get("url") or ""
