"""A cell, a list item or a sentence, with the labels that say what its figures are and whom they are for."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from adapters.contracts.labels import NAMES_PLANS, NAMES_PRIORITY, Label, Labels
from adapters.contracts.quantities import LEAST_UPTIME, percentages
from adapters.contracts.scope import name_in
from adapters.contracts.structure import FIGURE, Passage
from adapters.contracts.vocabulary import CREDIT, clocks_named, leading_priority, metrics, words

_DESCRIBES = words(r"defin|descri|impact|example|meaning|criteria|定义|描述|说明")
_CIRCUMSTANCE = words(
    r"cover|\bhours\b(?!\))|availab|clock|calendar|window|effort|schedule|period|measure|^type$|服务时[间段]"
    r"|计时"
)
_LABELS_HOURS = words(r"(?:hours of \w+|(?:\w+ )?hours|coverage|availability|support):(.*)")
_ONLY_HOURS = words(r"(?:[a-z]{5,} )?(?:business|working|office) hours(?: only)?|24 ?[x×/] ?7(?:[x×/]365)?")
_LIMITS = words(
    r"\bonly\b|\bappl(?:y|ies|icable) to|\bavailable (?:to|on|for)|\beligible\b"
    r"|\bentitled|\bmay (?:claim|request)"
)
_RUN_IN = re.compile(r"((?:[^:()]|\([^()]*\)){1,80}?)(?::(?!\d\d)| [-–—→] )")
_A_SUPPORT_PLAN = re.compile(r"(?!Product|Software|Contacting)[A-Z]\w+ Support(?:$| \()")
_NUMBERS_ROWS = words(r"#|ref\w*\.?|id|(?:s\w?\.? ?)?no\.?")
_LOOKED_AT = 40
"""The rows that decide what a column holds."""


@dataclass(frozen=True)
class Field:
    passage: Passage
    text: str
    labels: tuple[Label, ...]
    """Its own: a cell's column heading and then its row's labels, or the words before a colon."""
    above: tuple[Label, ...]
    """Outer items, lead-in and headings, from the nearest."""
    plans: tuple[str, ...]
    beside: tuple[str, ...] = ()
    """What its row, column or section says of hours and periods."""

    @property
    def trail(self) -> tuple[Label, ...]:
        return *self.labels, *self.above

    @property
    def is_graded(self) -> bool:
        """Whether a label of its own names a priority."""
        return any(each.levels for each in self.labels)

    def scopes(self, telling: Collection[str]) -> list[str | None]:
        names = dict.fromkeys(each.name for each in self.trail[::-1] if each.name in telling)
        own = [name for name in names if name not in ("", *self.plans)]
        return [" ".join([plan, *own]).strip() or None for plan in self.plans or [""]]


Claim = tuple[Field, Hashable, Hashable]
"""A thing, and the value that a field gives it."""


def telling_names(claims: Sequence[Claim]) -> set[str]:
    """Neighbouring labels under which one thing has different values."""
    trails, telling = [], set[str]()
    for field, _, _ in claims:
        names = [*((each.plans or [each.name])[0] for each in field.trail[::-1]), *field.plans[:1]]
        # Only above a column does a percentage name a plan.
        names = [name for name in names if field.passage.header or not re.fullmatch(r"[\d.]+%", name)]
        trails.append(tuple(name for name in dict.fromkeys(names) if 0 < len(name.split()) <= 5))
        telling.update(field.plans)
    for depth in reversed(range(max(map(len, trails), default=0))):
        peers: dict[Hashable, dict[str, set[Hashable]]] = defaultdict(lambda: defaultdict(set))
        for (field, key, value), trail in zip(claims, trails, strict=True):
            if trail[depth:]:
                inner = tuple(name for name in trail[depth + 1 :] if name in telling)
                peers[key, trail[:depth], inner, bool(field.passage.header)][trail[depth]].add(value)
        telling.update(*(one for one in peers.values() if len(set(map(frozenset, one.values()))) > 1))
    return telling


class Fields:
    def __init__(self, sentences: Sequence[Passage]) -> None:
        listed = (each.cells[0] for each in sentences if each.header and NAMES_PLANS.search(each.header[0]))
        self.labels = Labels({name_in(each) for each in listed if not leading_priority(each)})
        tops = {each.headings[0] for each in sentences if each.level and each.headings}
        is_first = any(one.level == 1 for one in sentences) or any(one.level for one in sentences[:1])
        has_title = len(tops) == 1 and is_first and any(each.headings[1:] for each in sentences)
        # A title is for the whole contract, and so tells no plan from another.
        self._known = {n: replace(self.labels.of(n), text="", plans=(), name="") for n in tops if has_title}
        paths = {each.headings for each in sentences if each.headings}
        over_plans = {path[:-1] for path in paths if self.labels.of(path[-1]).plans}
        if any(path[-1] == "Standard" and path[:-1] in over_plans for path in paths):
            self._known["Standard"] = Label("Standard", plans=("Standard",))
        self._has_plans = any(self.labels.of(one).plans for each in sentences for one in each.headings[-1:])
        self._clocks: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        self._hours: dict[tuple[str, ...], tuple[str, ...]] = {}
        for each in (each for each in sentences if not each.cells):
            # In the order of the last sentence to name them, which a cell's "1 h / 8 h" follows.
            clocks = self._clocks[each.headings]
            for name in clocks_named(each.text):
                clocks[name] = clocks.pop(name, None)
            if (hours := each.quote[0] not in "\\†‡¹²³" and _LABELS_HOURS.match(each.text)) and (
                section := self._section(each, self._above(each))
            ):
                self._hours[section] = (hours[1],)
        self.all: list[Field] = []
        # A table goes on under headings that a new page repeats.
        repeated = {
            one.place for above, one in pairwise(sentences) if one.cells and one.cells == above.header
        }
        rows = (each for each in sentences if each.place not in repeated)
        for header, group in groupby(rows, lambda each: each.header):
            run = list(group)
            self.all += self._cells(header, run) if header else self._sentences(run)

    def of(self, passage: Passage, *labels: Label, text: str = "") -> Field:
        """Any passage, under these labels of its own. Plans that `text` names come before theirs."""
        above = self._above(passage)
        plans = self.labels.plans_in(text) or next((one.plans for one in (*labels, *above) if one.plans), ())
        if not plans and self._has_plans:
            plans = tuple(one.name for one in above if one.name and _A_SUPPORT_PLAN.match(one.text))[:1]
        hours = self._hours.get(self._section(passage, above), ())
        return Field(passage, text or passage.text, labels, above, plans, hours)

    def whole(self, passage: Passage) -> Field:
        """A sentence, or a row under its first cell."""
        labels = self.labels.axis(passage.cells[:1], "".join(passage.header[:1]))
        return self.of(passage, *labels, text=passage.text)

    def kept_to(self, passage: Passage, subject: re.Pattern[str]) -> tuple[str, ...]:
        """The Gold of "Credits apply to the Gold plan"."""
        text = f"{passage.lead_in} {passage.text}" if _opens_conditions(passage.lead_in) else passage.text
        has_own = passage.cells or any(
            each.value < LEAST_UPTIME or subject is not CREDIT for each in percentages(text)
        )
        is_limit = subject.search(text) and _LIMITS.search(text) and not has_own
        return self.labels.plans_in(passage.text) if is_limit else ()

    def _above(self, passage: Passage) -> tuple[Label, ...]:
        """The labels of its outline, from the nearest."""
        return tuple(self._known.get(each) or self.labels.of(each) for each in passage.outline[::-1])

    def _section(self, passage: Passage, above: Sequence[Label]) -> tuple[str, ...]:
        """Its headings, down to that of its plan or priority if it has one."""
        if depth := max((n for n, one in enumerate(above[::-1], 1) if one.plans or one.levels), default=0):
            return passage.outline[:depth]
        return passage.headings if any(self.labels.of(each).name for each in passage.headings[-1:]) else ()

    def _sentences(self, sentences: list[Passage]) -> Iterator[Field]:
        for _, group in groupby(sentences, lambda each: (each.outline, each.bulleted)):
            # A row of two cells with no headings is a label and its value.
            run = [(each, ": ".join(each.cells) if len(each.cells) == 2 else each.text) for each in group]
            found = [_RUN_IN.match(text) for _, text in run]
            labels = iter(self.labels.axis([label[1] for label in found if label]))
            for (each, text), label in zip(run, found, strict=True):
                own = [next(labels)] if label else []
                field = self.of(each, *own, text=text)
                yield replace(field, plans=own[0].plans) if own and own[0].plans else field

    def _cells(self, header: tuple[str, ...], rows: list[Passage]) -> Iterator[Field]:
        first = list(zip(*(row.cells for row in rows[:_LOOKED_AT]), strict=True))
        is_numbered = bool(_NUMBERS_ROWS.fullmatch(header[0]))
        keys = [
            n for n, name in enumerate(header) if _labels_rows(n, name, first[n], is_numbered=is_numbered)
        ]
        axes = [self.labels.axis([row.cells[n] for row in rows], header[n]) for n in keys]
        valued = [n for n in range(len(header)) if n not in keys]
        columns = dict(zip(valued, self.labels.axis([header[n] for n in valued], ""), strict=True))
        told = [n for n in valued if _is_a_circumstance(header[n])]
        # Where no other column could hold them, the times are those under "Business hours".
        told = told if any(n not in told and not _DESCRIBES.search(header[n]) for n in valued) else []
        is_graded = any(each.levels for axis in axes for each in axis)
        for n, each in columns.items():
            # Where the rows are priorities, "Standard" or "Urgent" above a column is something else.
            is_other = _DESCRIBES.search(each.text) or (n in told and not (each.subjects or each.plans))
            columns[n] = Label(each.text, ("other",)) if is_other else each.as_name() if is_graded else each
        general = [row for row in rows[:_LOOKED_AT] if valued[1:] and _is_a_circumstance(row.cells[0])]
        corner = Label(header[0], self.labels.of(header[0]).subjects)
        # Only the prose around a table may say what its times are. Its "updates" are as often the product's.
        clocks = self._clocks[rows[0].headings]
        spoken_of, section = Label("", () if [*clocks] == ["update"] else tuple(clocks)), list[Label]()
        for row, *labels in zip(rows, *axes, strict=True):
            if 0 in keys and set(row.cells[1:]) <= {"", row.cells[0]} and not row.cells[0].isdigit():
                section = [self.labels.of(row.cells[0])]  # It heads the rows below it.
                continue
            labels = labels[1:] if labels[1:] and _DESCRIBES.search(header[0]) else labels
            for n, column in columns.items():
                field = self.of(row, column, *labels, *section, text=row.cells[n] or "-")
                beside = (*(row.cells[m] for m in told if m != n), *(one.cells[n] for one in general))
                beside += tuple(filter(_ONLY_HOURS.fullmatch, () if columns[n].plans else row.cells[1:]))
                yield replace(field, above=(corner, *field.above, spoken_of), beside=beside + field.beside)


def _opens_conditions(lead_in: str) -> bool:
    return bool(CREDIT.search(lead_in)) and not re.search(r"(?i)\bnot?\b|exclu|inelig", lead_in)


def _is_a_circumstance(label: str) -> bool:
    return bool(_CIRCUMSTANCE.search(label)) and not metrics(label)


def _labels_rows(place: int, heading: str, cells: Sequence[str], *, is_numbered: bool) -> bool:
    if not place:
        return not (clocks_named(heading) and FIGURE.search(cells[0]))
    has_codes = place == 1 and any(re.match(r"\W*(?:[PS]|Sev\w* ?)\d", each) for each in cells)
    is_named = (
        (place == 1 and is_numbered)
        or NAMES_PRIORITY.search(heading)
        or NAMES_PLANS.fullmatch(heading)
        or has_codes
    )
    has_values = any(re.search(r"\d ?(?:%|min|hour)", each[:16]) for each in cells)
    return bool(is_named) and not (
        metrics(heading) or has_values or (_DESCRIBES.search(heading) and not has_codes)
    )
