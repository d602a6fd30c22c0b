"""What became of each column, and whether one that no field took looks like a field that is missing."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from adapters.tables.dates import looks_like_date, means_never
from adapters.tables.grid import BadCell, is_flag, label_of, quoted, says_nothing
from adapters.tables.heading_words import Phrase
from adapters.tables.headings import NO_COLUMN, Heading, Layout, key_of, read_heading
from adapters.tables.numbers import read_amount, read_hours
from adapters.tables.outages import names_everyone, names_maintenance
from adapters.tables.splitting import Table
from adapters.tables.vocabulary import Kind
from application.readers.rows import ColumnUse
from domain.cases.outcomes import outcome_in

_SAMPLES = 20
_UNUSED_LISTED = 500


def _is_date(heading: Heading, cell: object) -> bool:
    return heading.seconds is None and looks_like_date(cell)


def _is_duration(heading: Heading, cell: object) -> bool:
    with suppress(BadCell):
        return not _is_date(heading, cell) and read_hours(cell, None, 1) is not None
    return False


def _is_amount(_: Heading, cell: object) -> bool:
    with suppress(BadCell):
        return bool(read_amount(cell, ".")) and not re.search(r"\d[-/]\d", label_of(cell))
    return isinstance(cell, str) and re.fullmatch(r"\D{0,4}\d[\d., ]*\D{0,4}", cell) is not None


def _is_label(_: Heading, cell: object) -> bool:
    return len(label_of(cell)) <= 60 and not is_flag(cell) and not looks_like_date(cell)


def _is_name(heading: Heading, cell: object) -> bool:
    return _is_label(heading, cell) and any(map(str.isalpha, label_of(cell)))


def _is_address(_: Heading, cell: object) -> bool:
    return "@" in label_of(cell)


def _is_outcome(_: Heading, cell: object) -> bool:
    return outcome_in(label_of(cell)) is not None


def _is_someone(heading: Heading, cell: object) -> bool:
    return _is_name(heading, cell) and not names_everyone(cell)


class _Cue(NamedTuple):
    field: str
    phrase: str
    """Empty where the cells alone give the column away."""
    fits: Callable[[Heading, object], bool]
    unless: str = ""
    """Ideas that make it another thing, beside those of `_OTHER_THINGS`."""
    instead: tuple[str, ...] = ()
    """Fields that would do as well."""
    is_rare: bool = False
    """One cell that fits is enough."""


_OTHER_THINGS = "due planned aside"
_NOT_OURS = "last next customer requester contact resolution status"
_REDRESS = _Cue("redress", "redress", _is_amount, "date id")
_ACCOUNT = _Cue("account", "company|customer name", _is_name, "contact", ("account_external_id",))

# The fields whose loss changes a clock, a credit or whose a record is.
_CUES: dict[Kind, tuple[_Cue, ...]] = {
    "tickets": (
        _Cue("ticket_id", "id|protocol", _is_label, "company customer requester agent contact phone"),
        _Cue("opened_at", "opened|created", _is_date),
        _Cue("resolved_at", "resolved|resolution|closed", _is_date),
        _Cue("responded_at", "response", _is_date, _NOT_OURS, ("response_time_h",)),
        _Cue("responded_at", "first service|contact|agent", _is_date, "", ("response_time_h",)),
        _Cue("response_time_h", "response time|span|first", _is_duration, _NOT_OURS, ("responded_at",)),
        _Cue("priority", "priority|severity|urgency", _is_label, "date time"),
        _Cue("status", "status", _is_name, "date time response resolution company customer agent"),
        _ACCOUNT,
    ),
    "accounts": (
        _Cue("annual_value", "arr", _is_amount, "date last"),
        _Cue("annual_value", "annual|contract value", _is_amount, "date last"),
        _Cue("unit", "currency", _is_name),
        _Cue("renewal_date", "renewal", _is_date, "last"),
        _Cue("renewal_date", "contract expiry", _is_date, "last"),
        _Cue("tier", "tier", _is_label),
        _Cue("purchase_channel", "purchase channel", _is_name),
        _Cue("email", "email customer|contact", _is_address, "", ("contacts",)),
    ),
    "transactions": (
        _Cue("amount", "value", _is_amount, "", ("revenue", "expense")),
        _Cue("date", "date", _is_date),
        _Cue("unit", "currency", _is_name),
        _ACCOUNT,
    ),
    "outages": (
        _Cue("accounts", "company|customer|customers", _is_someone, "contact", is_rare=True),
        _Cue("excluded", "maintenance|planned", lambda _, cell: is_flag(cell), "", ("planned_start",)),
        _Cue("excluded", "", lambda _, cell: names_maintenance(cell), "status", ("planned_start",), True),
    ),
    "complaints": (
        _Cue("complaint_id", "id", _is_label, "company customer requester agent contact phone"),
        _Cue("received_at", "opened|created", _is_date),
        _Cue("closed_at", "resolved|resolution|closed", _is_date),
        # With no closing date, every complaint would be open and overdue.
        _Cue("closed_at", "", _is_date, "opened created updated", ("status", "responded_at")),
        _Cue("responded_at", "response", _is_date, "first last next customer"),
        _Cue("outcome", "outcome|resolution", _is_outcome),
        _Cue("outcome", "", _is_outcome, "status"),
        _REDRESS,
        _Cue("account", "customer name", _is_name, "contact", ("last_name",)),
    ),
    "messages": (
        _Cue("occurred_at", "sent|created|date|time", _is_date),
        _Cue("sender", "sender", _is_address),
        _ACCOUNT,
    ),
}
# GLPI's names for the deadline.
_DEADLINE = re.compile(
    "timetoresolve|parasolucao|pararesolver|tempoderesolucao|tiempoderesolucion|tempsderesolution"
)


def _suggests(heading: Heading, cue: _Cue) -> bool:
    others = set(f"{_OTHER_THINGS} {cue.unless}".split()) - set(re.split("[ |]", cue.phrase))
    is_other = not heading.ideas.isdisjoint(others)
    return (
        Phrase(cue.phrase).is_in(heading.ideas)
        and not is_other
        and not _DEADLINE.search(key_of(heading.text))
    )


def suggests_a_field(text: str) -> bool:
    heading = read_heading(text)
    return any(_suggests(heading, cue) for cues in _CUES.values() for cue in cues if cue.phrase)


def map_flag(field: str, column: str) -> str:
    return f"--map {shlex.quote(f'{field}={column}')}"


def likely_flag(layout: Layout, field: str) -> str:
    """The `--map` for a required field, with the column filled in if just one heading suggests it."""
    cues = [cue for cue in _CUES.get(layout.kind, ()) if cue.field == field]
    free = (read_heading(text) for index, text in enumerate(layout.headings) if index not in layout.used)
    found = [heading.text for heading in free if any(_suggests(heading, cue) for cue in cues)]
    return map_flag(field, found[0] if len(found) == 1 else "COLUMN")


class ColumnWatch:
    """Is shown a table's rows, and then told which cells were taken."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._samples: dict[int, list[object]] = {}
        self._full: set[int] = set()
        self.taken: set[tuple[str, int]] = set()
        """Each field, with the index of a column that gave it."""

    def see(self, cells: Sequence[object]) -> None:
        for index, cell in enumerate(cells):
            if index not in self._full and cell not in (None, "") and not says_nothing(cell):
                samples = self._samples.setdefault(index, [])
                if not means_never(text := label_of(cell)[:200]) or not samples:
                    samples.append(text if isinstance(cell, str | list) else cell)
                if len(samples) == _SAMPLES:
                    self._full.add(index)

    def doubts(self, mapped: Mapping[str, str]) -> list[str]:
        """For each missing field that an unused column looks like, what to pass."""
        found: dict[str, str] = {}
        for cue in _CUES.get(self._table.layout.kind, ()):
            fields = (cue.field, *cue.instead)
            if any(field in mapped or field in found or self._has(field) for field in fields):
                continue
            if headings := list(self._look_alikes(cue)):
                flags = " or ".join(map_flag(cue.field, heading) for heading in headings[:3])
                found[cue.field] = (
                    f"no column was recognised as {cue.field}, but {quoted(headings[0])} looks like it; "
                    f"pass {flags}, or {map_flag(cue.field, NO_COLUMN)} if no column holds it"
                )
        return [*found.values(), *self._parts_of_redress(mapped)]

    def use(self) -> ColumnUse:
        layout = self._table.layout
        fields: dict[str, tuple[str, ...]] = {}
        used: set[int] = set()
        for field, columns in layout.columns.items():
            indexes = [column.index for column in columns if (field, column.index) in self.taken]
            # An empty column was read too, and says that there is nothing.
            indexes = indexes or [column.index for column in columns[:1] if column.index not in self._samples]
            if indexes:
                fields[field] = tuple(dict.fromkeys(layout.headings[index] for index in indexes))
                used.update(indexes)
        names = dict.fromkeys(self._samples, "") | {i: text for i, text in enumerate(layout.headings) if text}
        unused = [text or f"column {i + 1}" for i, text in sorted(names.items()) if i not in used]
        if (more := len(unused) - _UNUSED_LISTED) > 0:
            unused[_UNUSED_LISTED:] = [f"and {more:,} more"]
        return ColumnUse(kind=layout.kind, sheet=self._table.sheet or None, fields=fields, unused=unused)

    def _parts_of_redress(self, mapped: Mapping[str, str]) -> Iterator[str]:
        """Only one column is read, so a register that splits what it paid would be understated."""
        layout = self._table.layout
        columns = layout.columns.get("redress", ())
        if not columns or "redress" in mapped or "total" in columns[0].heading.ideas:
            return
        cue = _REDRESS._replace(unless=f"{_REDRESS.unless} asked")
        if parts := list(self._look_alikes(cue, {column.index for column in columns[1:]})):
            read = columns[0].heading.text
            yield (
                f"{quoted(parts[0])} looks like redress too, beside {quoted(read)}; add a column "
                f"'Total redress', or pass {map_flag('redress', read)} if that holds it all"
            )

    def _has(self, field: str) -> bool:
        """A "Closed" column of yes and no gives no time."""
        columns = self._table.layout.columns.get(field, ())
        return any(not all(map(is_flag, self._samples.get(c.index, [None]))) for c in columns) or (
            bool(columns) and not field.endswith("_at")
        )

    def _look_alikes(self, cue: _Cue, spare: Iterable[int] = ()) -> Iterator[str]:
        layout = self._table.layout
        for index in sorted(self._samples.keys() - layout.used.difference(spare)):
            if index < len(layout.headings) and _suggests(
                heading := read_heading(layout.headings[index]), cue
            ):
                samples = self._samples[index]
                if 2 * sum(cue.fits(heading, cell) for cell in samples) >= (
                    1 if cue.is_rare else len(samples)
                ):
                    yield heading.text
