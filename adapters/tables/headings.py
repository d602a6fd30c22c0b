"""Reads a header row: the kind of table, and each column's field, unit, currency and zone."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import lru_cache
from typing import Literal, NamedTuple

from adapters.tables.dates import DateOrder, find_zone
from adapters.tables.grid import label_of
from adapters.tables.heading_words import Ideas, ideas_in, listed_heading
from adapters.tables.numbers import SECONDS, find_currency, find_scale
from adapters.tables.vocabulary import GUESSED, HEADINGS, REQUIRED, Kind
from domain.money import MINOR_DIGITS
from domain.names import words

RANK_STEP = 20
"""Ranks within one step are spellings of the same heading."""

NO_COLUMN = "-"
"""Mapped to a field, says that no column holds it."""

_LONGEST = 120
_LAST_RANK = 1000
_IDENTITIES = frozenset(
    {"ticket_id", "transaction_id", "external_id", "account_external_id", "account", "name"}
)
_ENVELOPE = re.compile(r"^(?:(?:fields|properties|_source|attributes|stats|metric_set|dates|ticket)\.)+")
_OBJECT = re.compile(r"^(?:case|account|account name): ", re.IGNORECASE)
_CUSTOM_FIELD = re.compile(r"(?:custom field|campo personalizado) \((.*)\)", re.IGNORECASE)
_LEAF = re.compile(r"\.(display_value|displayName|name|label|calendar|value|start)$|__c$|^(?:u|cf|inc)_")
_BRACKETS = re.compile(r"[(\[【]([^()\[\]【】]*)[)\]】]")
_SHORTENED = re.compile(r"\w['’]\w\W*$")  # The d of "Rec'd" is no day.
_BUSINESS_HOURS = re.compile(
    r" (?:(?:within|in) (?:business|calendar) hours|business hours(?= )|business|calendar)\b"
)
_IMPLIED_UNITS = {"time_to_first_agent_reply": "ms"}  # HubSpot's API.
_PERCENT_WORDS = ("percent", "pct", "percentage", "porcentaje")

Tool = Literal["cfpb", "freshdesk", "jira", "servicenow", "zoho"]
DURATION_UNITS = {"response_time_h": 3600, "response_time_min": 60, "response_time_s": 1}
_SIGNATURES: dict[Tool, set[str]] = {
    "cfpb": {"datesenttocompany", "timelyresponse", "submittedvia", "companyresponsetoconsumer"},
    "freshdesk": {"frdueby", "frescalated"},
    "jira": {"issuekey", "workitemkey", "clavedeincidencia"},
    "servicenow": {"sysid", "sysupdatedon", "sysupdatedat", "incidentstate", "shortdescription"},
    "zoho": {"ticketclosedtime", "agentrespondedtime", "numberofthreads"},
}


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
    ideas: Ideas = frozenset()
    """What its words stand for."""
    seconds: float | None = None
    percent: bool = False
    currency: str | None = None
    scale: int = 1
    zone: tzinfo | None = None
    date_order: DateOrder | None = None
    business_hours: bool = False

    @property
    def meanings(self) -> list[Meaning]:
        return self._ranked(_MEANINGS, _by_words(self.ideas))

    def meanings_for(self, kind: Kind) -> list[Meaning]:
        meanings = self.meanings if kind in GUESSED else self._ranked(_UNGUESSED, [])
        return [meaning for meaning in meanings if meaning.kind == kind]

    def _ranked(self, index: Mapping[str, list[Meaning]], otherwise: list[Meaning]) -> list[Meaning]:
        listed = next(((step, index[key]) for step, key in enumerate(self.keys) if key in index), None)
        step, found = listed or (len(self.keys), otherwise)
        # "Resolved (days)" is a duration, whatever its first word says.
        fitting = (m for m in found if self.seconds is None or m.field in ("response_time_h", "duration"))
        return [m._replace(rank=m.rank * RANK_STEP + step + 10 * self.business_hours) for m in fitting]


@lru_cache(1024)
def _by_words(ideas: Ideas) -> list[Meaning]:
    """What a record is known by comes from a listed heading first, so that it is known again next time."""
    found = _MEANINGS.get(key_of(listed_heading(ideas) or ""), [])
    return [m._replace(rank=m.rank + _LAST_RANK * (m.field in _IDENTITIES)) for m in found]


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
    is_unit_of_time = last in SECONDS and last != "hora" and not _SHORTENED.search(stem)
    if not is_unit_of_time and last not in _PERCENT_WORDS and not _is_code(last):
        last = ""
    core = parts[: -2 if parts[-2:-1] in (["in"], ["en"], ["em"]) else -1] if last else parts
    if last == "" and parts[0] in ("hours", "minutes", "horas", "minutos") and len(parts) > 2:
        last, core = parts[0], (["time", *parts[1:]] if parts[1] == "to" else parts[2:])
    hints = [*remarks, last]
    units = [last, *map(key_of, remarks), _IMPLIED_UNITS.get(name, "")]
    bilingual = (
        (re.sub(r"[ -~]", "", stem), re.sub(r"[^ -~]", "", stem)) if re.search("[一-鿿]", stem) else ()
    )
    keys = (name, stem, "".join(core), _BRACKETS.sub("", stem), *bilingual, _OBJECT.sub("", stem))
    # A unit or a zone in brackets is no part of the name, but "(due)" is.
    unit_words = {word for remark in remarks if _is_unit(remark) for word in words(remark)}
    pattern = re.search(r"\b(dd?)\W(mm?)\Wyy|\bmm?\Wdd?\Wyy", name.lower())
    return Heading(
        text,
        keys=tuple(dict.fromkeys(map(key_of, keys))),
        ideas=ideas_in(word for word in core if word not in unit_words),
        seconds=next((SECONDS[unit] for unit in units if unit in SECONDS), None),
        percent="%" in name or last in _PERCENT_WORDS,
        currency=next(filter(None, map(find_currency, hints)), None),
        scale=max(map(find_scale, remarks), default=1),
        zone=next(filter(None, map(find_zone, hints)), None),
        date_order=None if not pattern else "dmy" if pattern[1] else "mdy",
        business_hours=" business" in spaced,
    )


def _is_unit(remark: str) -> bool:
    is_pattern = re.search(r"yy|aaaa|hh:", remark.lower())
    return bool(key_of(remark) in SECONDS or is_pattern or find_zone(remark) or find_currency(remark))


def _is_code(word: str) -> bool:
    return word.upper() in MINOR_DIGITS or word in ("rmb", "utc", "gmt")


def _index(kinds: Iterable[Kind]) -> dict[str, list[Meaning]]:
    index: dict[str, list[Meaning]] = {}
    for kind in kinds:
        for field, listed in HEADINGS[kind].items():
            telling, _, other = listed.partition("~")
            spellings = [(s, True) for s in telling.split(",")] + [(s, False) for s in other.split(",")]
            for rank, (spelling, tells) in enumerate(spellings):
                if key := key_of(spelling):
                    index.setdefault(key, []).append(Meaning(kind, field, rank, tells))
    return index


_MEANINGS = _index(GUESSED)
_UNGUESSED = _index(kind for kind in HEADINGS if kind not in GUESSED)


@dataclass(frozen=True)
class Column:
    index: int
    heading: Heading
    rank: int = 0
    telling: bool = True


@dataclass(frozen=True)
class Layout:
    kind: Kind
    columns: Mapping[str, Sequence[Column]]
    """For each field, the columns that may hold it, best first."""
    headings: Sequence[str]
    tool: Tool | None = None
    rival: Kind | None = None
    """Another kind that the headings fit just as well."""

    @property
    def missing(self) -> list[str]:
        return [group[0] for group in REQUIRED[self.kind] if not any(f in self.columns for f in group)]

    @property
    def is_telling(self) -> bool:
        return any(column.telling for columns in self.columns.values() for column in columns)

    @property
    def used(self) -> set[int]:
        return {column.index for columns in self.columns.values() for column in columns}

    @property
    def score(self) -> int:
        best = {columns[0].index: columns[0].telling for columns in self.columns.values()}
        return len(best) + sum(best.values())


def recognise(cells: Sequence[object], wanted: Kind | None, mapped: Mapping[str, str]) -> Layout | None:
    """The layout that fits a row best, if it is a header at all. It may lack a required column."""
    headings = [read_heading(label_of(cell)) for cell in cells]
    if wanted and wanted not in GUESSED:
        layout = _layout(wanted, headings, mapped)
        return layout if layout.columns else None
    layouts = {kind: _layout(kind, headings, mapped if wanted in (None, kind) else {}) for kind in GUESSED}
    ranked = sorted(
        (layout for layout in layouts.values() if layout.is_telling and len(layout.used) > 1),
        key=lambda layout: (layout.score, not layout.missing),
        reverse=True,
    )
    if wanted:
        layout = layouts[wanted]
        outdone = ranked and ranked[0].score > layout.score + 1 and not (mapped and not layout.missing)
        if layout.columns and not outdone and not (layout.missing and ranked and not ranked[0].missing):
            return layout
    elif len(ranked) > 1 and ranked[0].score == ranked[1].score and not ranked[1].missing:
        return replace(ranked[0], rival=ranked[1].kind)
    # None of these headings says much alone, but together they make a list of tickets.
    plain = {"ticket_id", "opened_at", "issue", "status"} <= layouts["tickets"].columns.keys()
    return ranked[0] if ranked else layouts["tickets"] if plain else None


def find_column(headings: Sequence[str], name: str) -> int | None:
    if name in headings:
        return headings.index(name)
    key = key_of(name)
    return next((index for index, text in enumerate(headings) if key and key_of(text) == key), None)


def _layout(kind: Kind, headings: Sequence[Heading], mapped: Mapping[str, str]) -> Layout:
    texts = [heading.text for heading in headings]
    keys = {key for heading in headings for key in heading.keys}
    tool = next((tool for tool, signature in _SIGNATURES.items() if signature & keys), None)
    chosen: dict[str, list[Column]] = {}
    for field, name in mapped.items():
        if name != NO_COLUMN and (index := find_column(texts, name)) is not None:
            heading = headings[index]
            if field in DURATION_UNITS:
                heading = replace(heading, seconds=heading.seconds or DURATION_UNITS[field])
                field = "response_time_h"
            if field in HEADINGS[kind]:
                chosen[field] = [Column(index, heading)]
    taken = {columns[0].index for columns in chosen.values()}
    absent = {
        "response_time_h" if f in DURATION_UNITS else f for f, name in mapped.items() if name == NO_COLUMN
    }
    found: dict[str, list[Column]] = {}
    for index, heading in enumerate(headings):
        if index not in taken and not _misleads(heading, tool, keys):
            for meaning in heading.meanings_for(kind):
                if meaning.field not in absent:
                    column = Column(index, heading, meaning.rank, meaning.telling)
                    found.setdefault(meaning.field, []).append(column)
    ordered = {field: sorted(columns, key=lambda column: column.rank) for field, columns in found.items()}
    return Layout(kind, ordered | chosen, texts, tool)


def _misleads(heading: Heading, tool: Tool | None, keys: set[str]) -> bool:
    if "state" in heading.keys:
        return tool == "cfpb" or (tool is None and not keys.isdisjoint({"zip", "zipcode", "postalcode"}))
    if tool == "servicenow" and heading.text in ("company.value", "account.value"):  # A row's id, not a name.
        return True
    if "timezone" in heading.keys:  # Freshdesk's is the contact's, not that of the times.
        return "contactid" in keys
    if tool == "zoho" and "timetorespond" in heading.keys:  # When a response is due.
        return True
    # Jira Service Management exports the time that was left, not the time that was taken.
    return tool == "jira" and "timetofirstresponse" in heading.keys and heading.seconds is None
