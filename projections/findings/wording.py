"""Lists, counts and codes in plain English."""

from collections.abc import Iterable
from decimal import Decimal

from domain.codes import spaced as spaced
from domain.model import ERASED
from domain.money import plain
from domain.sla.tickets import Ticket

_LONGEST_NAME = 80


def listed(items: Iterable[str], most: int = 6) -> str:
    names = list(dict.fromkeys(items))
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def hours(minutes: int) -> str:
    whole, rest = divmod(minutes, 60)
    return " ".join(filter(None, (f"{whole:,} h" if whole else "", f"{rest} min" if rest else ""))) or "0 min"


def tenths(number: Decimal) -> str:
    return plain(round(number, 1))


def fault_name(code: str, tickets: Iterable[Ticket] = (), quoted: str = "“{}”") -> str:
    """A fault that is known only by its wording is named in the words of the tersest ticket about it."""
    if not code.startswith("text:"):
        return spaced(code)
    said = [ticket.fault or ticket.issue for ticket in tickets]
    wordings = [" ".join(words.split()).rstrip(".") for words in said if words and words != ERASED]
    if not wordings:
        return "a fault whose description was erased"
    words = min(wordings, key=len)
    return quoted.format(words if len(words) <= _LONGEST_NAME else words[: _LONGEST_NAME - 1] + "…")
