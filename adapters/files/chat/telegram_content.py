"""What a Telegram message holds beside plain text, put into words."""

from collections.abc import Iterator, Mapping
from typing import Any

MAX_DEPTH = 32

_INLINE = ("text", "alternative_text", "expression")
_IN_BLOCK = ("summary", "title", *_INLINE, "blocks", "items", "caption", "credit")


def rich_text(rich: Any, depth: int = 0) -> str:
    """A rich message, a line for each block. It goes by the fields, so new types of block are read too."""
    if depth > MAX_DEPTH:
        raise ValueError(f"is nested deeper than the limit of {MAX_DEPTH} levels")
    if isinstance(rich, list):
        return "\n".join(filter(None, (rich_text(block, depth + 1) for block in rich)))
    if not isinstance(rich, Mapping):
        return rich if isinstance(rich, str) else ""
    parts = [
        rich_text(rich[key], depth + 1) if key in ("blocks", "items") else _inline(rich[key], depth + 1)
        for key in _IN_BLOCK
        if key in rich
    ]
    parts += [" | ".join(_inline(cell, depth + 1) for cell in row) for row in rich.get("cells") or ()]
    box = ("[x]" if rich.get("is_checked") else "[ ]") if rich.get("has_checkbox") else None
    text = "\n".join(filter(None, [*parts, _place(rich)]))
    return " ".join(filter(None, (rich.get("label"), box, text)))


def blocks_in(rich: Any, depth: int = 0) -> Iterator[Mapping[str, Any]]:
    """Every block, at any depth. Some hold a file."""
    if isinstance(rich, Mapping) and depth <= MAX_DEPTH:
        yield rich
        for inner in (*(rich.get("blocks") or ()), *(rich.get("items") or ())):
            yield from blocks_in(inner, depth + 1)


def _inline(text: Any, depth: int) -> str:
    if depth > MAX_DEPTH:
        raise ValueError(f"is nested deeper than the limit of {MAX_DEPTH} levels")
    if isinstance(text, list):
        return "".join(_inline(piece, depth + 1) for piece in text)
    if not isinstance(text, Mapping):
        return text if isinstance(text, str) else ""
    shown = "".join(_inline(text.get(key), depth + 1) for key in _INLINE)
    link, credit = text.get("url") or text.get("href"), _inline(text.get("credit"), depth + 1)
    return " ".join(filter(None, (f"{shown} ({link})" if link and link != shown else shown, credit)))


def other_content(message: Mapping[str, Any]) -> str:
    """A place, a contact, a poll and the like, under the Bot API's names or those of an export."""
    found = [_place(message)]
    if who := message.get("contact") or message.get("contact_information"):
        found.append(_noted("contact", *map(who.get, ("first_name", "last_name", "phone_number"))))
    if poll := message.get("poll"):
        options = (option.get("text") or "" for option in poll.get("options") or poll.get("answers") or ())
        found.append("\n".join([_noted("poll", poll.get("question")), *options]))
    if todo := message.get("checklist") or message.get("todo_list"):
        tasks = (_inline(task, 0) for task in todo.get("tasks") or todo.get("answers") or ())
        found.append("\n".join([_noted("checklist", _inline(todo.get("title"), 0)), *tasks]))
    if "sticker" in message or message.get("media_type") == "sticker":
        found.append(
            _noted("sticker", message.get("sticker_emoji") or message.get("sticker", {}).get("emoji"))
        )
    found += [
        _noted(kind.replace("_", " ")) for kind in ("story", "dice", "game", "paid_media") if kind in message
    ]
    return "\n".join(filter(None, found))


def _place(message: Mapping[str, Any]) -> str:
    if not (point := message.get("location") or message.get("location_information")):
        return ""
    venue = message.get("venue") or message
    position = f"{point.get('latitude')}, {point.get('longitude')}"
    return _noted("location", venue.get("title") or venue.get("place_name"), venue.get("address"), position)


def _noted(kind: str, *details: Any) -> str:
    said = " ".join(str(detail) for detail in details if detail)
    return f"[{kind}: {said}]" if said else f"[{kind}]"
