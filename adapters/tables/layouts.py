"""Recognises a header row: the kind of table, and the column for each field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from adapters.tables.grid import label_of
from adapters.tables.headings import Heading, key_of, read_heading
from adapters.tables.vocabulary import HEADINGS, REQUIRED, Kind

Tool = Literal["cfpb", "freshdesk", "jira", "servicenow"]

DURATION_UNITS = {"response_time_h": 3600, "response_time_min": 60, "response_time_s": 1}

_SIGNATURES: dict[Tool, set[str]] = {
    "cfpb": {"datesenttocompany", "timelyresponse", "submittedvia", "companyresponsetoconsumer"},
    "freshdesk": {"frdueby", "frescalated"},
    "jira": {"issuekey", "workitemkey", "clavedeincidencia"},
    "servicenow": {"sysid", "sysupdatedon", "sysupdatedat", "incidentstate", "shortdescription"},
}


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
    layouts = {kind: _layout(kind, headings, mapped if wanted in (None, kind) else {}) for kind in HEADINGS}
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
        if (index := find_column(texts, name)) is not None:
            heading = headings[index]
            if field in DURATION_UNITS:
                heading = replace(heading, seconds=heading.seconds or DURATION_UNITS[field])
                field = "response_time_h"
            if field in HEADINGS[kind]:
                chosen[field] = [Column(index, heading)]
    taken = {columns[0].index for columns in chosen.values()}
    found: dict[str, list[Column]] = {}
    for index, heading in enumerate(headings):
        if index not in taken and not _misleads(heading, tool, keys):
            for meaning in heading.meanings:
                if meaning.kind == kind:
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
    # Jira Service Management exports the time that was left, not the time that was taken.
    return tool == "jira" and "timetofirstresponse" in heading.keys and heading.seconds is None
