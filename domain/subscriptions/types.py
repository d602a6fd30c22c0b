"""Which event types a list of patterns, such as `case.*`, selects."""

from collections.abc import Collection
from difflib import get_close_matches

from domain.events import EVENT_TYPES
from domain.refusals import InvalidInput

_OWN = "subscription."


def selects(patterns: Collection[str], event_type: str) -> bool:
    """No pattern at all selects everything."""
    return not patterns or any(
        event_type == pattern or (pattern.endswith("*") and event_type.startswith(pattern[:-1]))
        for pattern in patterns
    )


def is_deliverable(event_type: str) -> bool:
    """Webhooks leave out their own bookkeeping, or two failing endpoints would feed each other for ever."""
    return not event_type.startswith(_OWN)


def selected(patterns: Collection[str]) -> set[str]:
    return {name for name in EVENT_TYPES if selects(patterns, name)}


def require_known(patterns: Collection[str], field: str) -> None:
    """A misspelt type would give a feed that stays silent."""
    for pattern in patterns:
        if not selected([pattern]):
            close = get_close_matches(pattern, EVENT_TYPES, 1)
            hint = f"did you mean {close[0]}?" if close else "GET /v1/event-types lists them"
            raise InvalidInput(f"no event type matches {pattern!r}; {hint}", field)


def require_deliverable(patterns: Collection[str]) -> None:
    require_known(patterns, "types")
    for pattern in patterns:
        if not any(map(is_deliverable, selected([pattern]))):
            raise InvalidInput(f"{pattern!r} is not sent to webhooks; read it from /v1/events", "types")
