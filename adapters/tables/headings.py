"""What a column's heading says: which field it may hold, and in what unit, currency or zone."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import tzinfo
from functools import lru_cache
from typing import NamedTuple

from adapters.tables.dates import DateOrder, find_zone
from adapters.tables.numbers import SECONDS, find_currency, find_scale
from adapters.tables.vocabulary import HEADINGS, Kind
from domain.money import MINOR_DIGITS
from domain.names import words

RANK_STEP = 20
"""Ranks within one step are spellings of the same heading."""

_LONGEST = 120
_ENVELOPE = re.compile(r"^(?:(?:fields|properties|_source|attributes|stats|metric_set|dates|ticket)\.)+")
_OBJECT = re.compile(r"^(?:case|account|account name): ", re.IGNORECASE)
_CUSTOM_FIELD = re.compile(r"(?:custom field|campo personalizado) \((.*)\)", re.IGNORECASE)
_LEAF = re.compile(r"\.(display_value|displayName|name|label|calendar|value|start)$|__c$|^(?:u|cf|inc)_")
_BRACKETS = re.compile(r"[(\[【]([^()\[\]【】]*)[)\]】]")
_BUSINESS_HOURS = re.compile(
    r" (?:(?:within|in) (?:business|calendar) hours|business hours(?= )|business|calendar)\b"
)
_IMPLIED_UNITS = {"time_to_first_agent_reply": "ms"}  # HubSpot's API.
_PERCENT_WORDS = ("percent", "pct", "percentage", "porcentaje")


class Meaning(NamedTuple):
    kind: Kind
    field: str
    rank: int
    telling: bool


@dataclass(frozen=True)
class Heading:
    text: str
    keys: tuple[str, ...] = ()
    """Spellings to look up, from the whole heading down to its core."""
    seconds: float | None = None
    percent: bool = False
    currency: str | None = None
    scale: int = 1
    zone: tzinfo | None = None
    date_order: DateOrder | None = None
    business_hours: bool = False

    @property
    def meanings(self) -> list[Meaning]:
        for step, key in enumerate(self.keys):
            if found := _MEANINGS.get(key):
                # "Resolved (days)" is a duration, whatever its first word says.
                fitting = (m for m in found if self.seconds is None or m.field == "response_time_h")
                return [
                    m._replace(rank=m.rank * RANK_STEP + step + 10 * self.business_hours) for m in fitting
                ]
        return []


def key_of(text: str) -> str:
    return "".join(words(unicodedata.normalize("NFKC", text)))


def is_known(text: str) -> bool:
    return len(text) <= _LONGEST and bool(read_heading(text.strip()).meanings)


def read_heading(text: str) -> Heading:
    return _read_heading(text) if len(text) <= _LONGEST else Heading(text[:_LONGEST])


@lru_cache(4096)
def _read_heading(text: str) -> Heading:
    name = _ENVELOPE.sub("", unicodedata.normalize("NFKC", text))
    if custom := _CUSTOM_FIELD.fullmatch(name):
        name = custom[1]
    stem = _LEAF.sub("", name)
    remarks = _BRACKETS.findall(stem)
    spaced = " ".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=小时|分钟|小時|分鐘)", " ", stem)))
    parts = _BUSINESS_HOURS.sub("", spaced).split() or [""]
    last = parts[-1] if len(parts) > 1 else ""
    if not (last in SECONDS and last != "hora") and last not in _PERCENT_WORDS and not _is_code(last):
        last = ""
    core = parts[: -2 if parts[-2:-1] in (["in"], ["en"]) else -1] if last else parts
    if last == "" and parts[0] in ("hours", "minutes", "horas", "minutos") and len(parts) > 2:
        last, core = parts[0], (["time", *parts[1:]] if parts[1] == "to" else parts[2:])
    hints = [*remarks, last]
    units = [last, *map(key_of, remarks), _IMPLIED_UNITS.get(name, "")]
    bilingual = (
        (re.sub(r"[ -~]", "", stem), re.sub(r"[^ -~]", "", stem)) if re.search("[一-鿿]", stem) else ()
    )
    keys = (name, stem, "".join(core), _BRACKETS.sub("", stem), *bilingual, _OBJECT.sub("", stem))
    pattern = re.search(r"\b(dd?)\W(mm?)\Wyy|\bmm?\Wdd?\Wyy", name.lower())
    return Heading(
        text,
        keys=tuple(dict.fromkeys(map(key_of, keys))),
        seconds=next((SECONDS[unit] for unit in units if unit in SECONDS), None),
        percent="%" in name or last in _PERCENT_WORDS,
        currency=next(filter(None, map(find_currency, hints)), None),
        scale=max(map(find_scale, remarks), default=1),
        zone=next(filter(None, map(find_zone, hints)), None),
        date_order=None if not pattern else "dmy" if pattern[1] else "mdy",
        business_hours=" business" in spaced,
    )


def _is_code(word: str) -> bool:
    return word.upper() in MINOR_DIGITS or word in ("rmb", "utc", "gmt")


def _index() -> dict[str, list[Meaning]]:
    index: dict[str, list[Meaning]] = {}
    for kind, fields in HEADINGS.items():
        for field, listed in fields.items():
            telling, _, other = listed.partition("~")
            spellings = [(s, True) for s in telling.split(",")] + [(s, False) for s in other.split(",")]
            for rank, (spelling, tells) in enumerate(spellings):
                if key := key_of(spelling):
                    index.setdefault(key, []).append(Meaning(kind, field, rank, tells))
    return index


_MEANINGS = _index()
