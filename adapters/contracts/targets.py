"""Gathers the times that tables and sentences give, and keeps those on which the contract agrees."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import groupby

from adapters.contracts.document import MAX_PASSAGE, Document
from adapters.contracts.fields import Fields
from adapters.contracts.flattened import flattened_tables
from adapters.contracts.kept import Kept
from adapters.contracts.proposal import Note, PriorityName, ProposedTarget, cite
from adapters.contracts.provisos import with_provisos
from adapters.contracts.readings import Reading
from adapters.contracts.structure import Passage
from adapters.contracts.terms_file import BUSINESS, WEEKDAYS
from adapters.contracts.times import read_times
from adapters.contracts.vocabulary import CLOCKS, synonyms


def read_targets(document: Document, fields: Fields) -> list[Reading]:
    runs = groupby(document.lines, lambda line: bool(line.cells) or len(line.quote) > MAX_PASSAGE)
    unruled = (list(run) for is_ruled, run in runs if not is_ruled)
    flat = [row for lines in unruled for row in flattened_tables(document, fields, lines)]
    # A table's rows must not be read again, as part of the sentence that they seem to continue.
    tabled = {line.place for lines, _ in flat for line in lines}
    prose = replace(document, lines=[line for line in document.lines if line.place not in tabled])
    rest = Fields(prose.sentences) if flat else fields
    readings = [*(each for _, found in flat for each in found), *read_times(rest)]
    codes = {each.name: each.priority for each in read_synonyms(document, readings)}
    readings = [replace(each, priority=codes.get(each.priority or "", each.priority)) for each in readings]
    return sorted(with_provisos(document, fields, readings), key=lambda r: (*CLOCKS, "other").index(r.metric))


def read_synonyms(document: Document, readings: list[Reading]) -> list[PriorityName]:
    """The words that the contract itself gives to its coded priorities, where each means only one."""
    used = {reading.priority for reading in readings}
    found: dict[str, dict[str, Passage]] = {}
    for passage in (*(reading.source for reading in readings), *document.sentences):
        for word, code in synonyms(passage.text):
            found.setdefault(word, {}).setdefault(code, passage)
    return [
        PriorityName(name=word, priority=code, **cite(source))
        for word, codes in found.items()
        for code, source in codes.items()
        if len(codes) == 1 and code in used
    ]


def _is_for_what_is_left(reading: Reading) -> bool:
    return any(re.search(r"(?i)\b(?:else|other)", o.text) for o in reading.field.labels)


def _doubt_the_reversed(grouped: dict[tuple[str | None, str, str | None], list[Reading]]) -> None:
    """No ticket is due to be resolved before it is answered, so such times were taken for each other."""
    for (plan, metric, priority), answers in grouped.items():
        fixes = grouped.get((plan, "resolution", priority), []) if metric == "response" else []
        pairs = ((one.duration, other.duration) for one in answers for other in fixes)
        if any(one and other and 0 < other.minutes < one.minutes for one, other in pairs):
            for group in (answers, fixes):
                group[:] = [replace(each, duration=None) for each in group]


def settle_targets(
    readings: list[tuple[str | None, Reading]], credited: Collection[str], kept: Kept
) -> dict[str | None, tuple[ProposedTarget, ...]]:
    """By plan. A target that earns a credit binds, however softly it is worded."""
    grouped: dict[tuple[str | None, str, str | None], list[Reading]] = {}
    for plan, reading in readings:
        grouped.setdefault((plan, reading.metric, reading.priority), []).append(reading)
    _doubt_the_reversed(grouped)
    by_priority = Counter((plan, metric) for plan, metric, priority in grouped if priority)
    graded = {one.captioned for _, one in readings if one.priority} - {None}
    plans: dict[str | None, list[ProposedTarget]] = {}
    for (plan, metric, priority), group in grouped.items():
        unclear = {each.source.place: each.source for each in group if not each.within}
        clear = [each for each in group if each.source.place not in unclear]
        rest = [each for each in clear if each.for_the_rest]
        # Beside a time for each priority, one for all tickets only sums them up.
        is_summary = not (priority or rest) and (
            by_priority[plan, metric] > 2 or (not plan and any(each.captioned in graded for each in clear))
        )
        # "Anything else" is not for all tickets, where the priorities before it were not read.
        is_stranded = not by_priority[plan, metric] and any(map(_is_for_what_is_left, rest))
        # Nor is one for all tickets, if the same words give another time nearby.
        doubted = {
            (one.section, one.field.labels)
            for one in group
            if one.source.place in unclear and one.field.labels
        }
        is_one_of_several = not priority and any((one.section, one.field.labels) in doubted for one in clear)
        if (
            len({each.within for each in clear}) != 1
            or is_summary
            or is_stranded
            or is_one_of_several
            or not (within := clear[0].within)
        ):
            which = priority or "all priorities"
            message = f"No {metric} target is proposed for {which}: no single time is clear."
            kept.notes += [Note(message=message, **cite(group[-1].source))] if metric in CLOCKS else []
            kept.doubts += [each.source for each in group]
            continue
        kept.doubts += unclear.values()
        counted = "business" in within or any(each.in_business_time for each in clear)
        target = ProposedTarget(
            metric=metric,
            priority=priority,
            within=within,
            calendar=WEEKDAYS if clear[0].on_weekdays else BUSINESS if counted else None,
            binding=all(each.binding for each in clear) or metric in credited,
            share_percent=clear[0].share,
            **cite(clear[0].source),
        )
        plans.setdefault(plan, []).append(target)
    return {plan: tuple(targets) for plan, targets in plans.items()}
