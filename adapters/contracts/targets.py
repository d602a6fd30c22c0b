"""Gathers the times that tables and sentences give, and keeps those on which the contract agrees."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import groupby

from adapters.contracts.document import MAX_PASSAGE, Document
from adapters.contracts.flattened import flattened_tables
from adapters.contracts.proposal import Note, Plan, PriorityName, ProposedTarget, cite
from adapters.contracts.prose import read_prose
from adapters.contracts.readings import Reading, allowances, counts_business_time
from adapters.contracts.structure import Passage, telling_headings
from adapters.contracts.tables import read_tables
from adapters.contracts.terms_file import BUSINESS
from adapters.contracts.vocabulary import (
    BUSINESS_TIME,
    CLOCKS,
    DISCLAIMER,
    ROUND_THE_CLOCK,
    clocks_named,
    plan_named,
    priorities,
    synonyms,
    words,
)

_SAYS_WHEN_CLOCKS_RUN = words(
    r"\b(?:times?|targets?|clocks?|periods?|hours|levels|SLAs?)\b.{0,60}\b(?:measured|counted|calculated"
    r"|runs?|appl(?:y|ies)"
    r"|accrues?|expressed|(?:are|is) (?:in )?(?:business|working))\b|(?:时[间限]).{0,30}计[算时]"
)
_LABELS_HOURS = words(r"(?:hours of \w+|\w+ hours|coverage):")
_DEFINES_RESPONSE_AS_FIX = words(r'"response time" (?:means|is).{0,200}\b(?:resolved|fix)\b')


def read_targets(document: Document) -> list[Reading]:
    readings = list(read_tables(document.sentences))
    tabled = {line.place for line in document.lines if line.header}
    for has_cells, run in groupby(
        document.lines, lambda line: bool(line.cells) or len(line.quote) > MAX_PASSAGE
    ):
        for lines, found in () if has_cells else flattened_tables(document, list(run)):
            tabled |= {line.place for line in lines}
            readings += found
    # A table's rows must not be read again, as part of the sentence that they seem to continue.
    readings += read_prose(document.without(tabled).sentences)
    readings = _by_section(document, readings)
    codes = {each.name: each.priority for each in read_synonyms(document, readings)}
    readings = [replace(each, priority=codes.get(each.priority or "", each.priority)) for each in readings]
    return sorted(_qualified(document, readings), key=lambda reading: CLOCKS.index(reading.metric))


def _by_section(document: Document, readings: list[Reading]) -> list[Reading]:
    """Sections that each set the same targets are plans, and so is one whose heading names a plan."""
    sections: dict[tuple[str, ...], list[Reading]] = {}
    for each in readings:
        if each.priority and not each.plan:
            sections.setdefault((*each.source.headings, each.source.lead_in), []).append(each)
    times = [
        {(each.metric, each.priority): each.duration and each.duration.within for each in found}
        for found in sections.values()
    ]
    differ = len(times) > 1 and times[0] != times[1] and all(each.keys() & times[0].keys() for each in times)
    names = telling_headings([found[0].source for found in sections.values()]) if differ else None
    plans = dict(zip(sections, names, strict=True)) if names else {}
    hours = {each.headings: each.text for each in document.sentences if _LABELS_HOURS.match(each.text)}
    lists_plans = {
        (one.source.headings, one.source.lead_in) for one in readings if one.plan and not one.priority
    }

    def placed(each: Reading) -> Reading:
        source = each.source
        named = filter(None, map(plan_named, [source.lead_in, *source.headings[:-3:-1]]))
        plan = plans.get((*source.headings, source.lead_in)) or next(named, None)
        # Among plans, "Standard" is one too.
        if each.priority == "Standard" and not each.plan and (source.headings, source.lead_in) in lists_plans:
            return replace(each, plan=each.priority, priority=None)
        if each.plan or not plan:
            return each
        business = each.in_business_time
        if business is None:
            business = counts_business_time(hours.get(source.headings, "").partition(":")[2])
        return replace(each, plan=plan, in_business_time=business)

    return [placed(each) for each in readings]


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


def _qualified(document: Document, readings: list[Reading]) -> list[Reading]:
    """Applies sentences such as "Resolution times are not binding" to the targets that they speak of."""
    general = [sentence for sentence in document.sentences if DISCLAIMER.search(sentence.text)]
    for sentence in general[:50]:
        about = _about(sentence.text, sentence, readings)
        readings = [replace(each, binding=False) if id(each) in about else each for each in readings]
    general = [sentence for sentence in document.sentences if _SAYS_WHEN_CLOCKS_RUN.search(sentence.text)]
    statements = [
        (part, sentence)
        for sentence in general[:50]
        for part in re.split(
            r";|,? (?:but|while|whereas|except)\b|,? and (?=all|the|other)|,其[他余]", sentence.text
        )
        if (BUSINESS_TIME.search(part) or ROUND_THE_CLOCK.search(part)) and not allowances(part)
    ]
    for part, sentence in sorted(statements, key=lambda statement: not priorities(statement[0])):
        about = _about(part, sentence, readings, everywhere=True)
        business = counts_business_time(part)
        readings = [
            replace(each, in_business_time=business)
            if id(each) in about and each.in_business_time is None
            else each
            for each in readings
        ]
    return readings


def _about(text: str, sentence: Passage, readings: list[Reading], *, everywhere: bool = False) -> set[int]:
    """The readings that a text names by clock or priority; if it names none, those of its own clause."""
    parts = [part for part in re.split(r";|\bbut\b|\bwh(?:ile|ereas)\b", text) if DISCLAIMER.search(part)]
    text = parts[0] if parts else text
    clocks = clocks_named(text)
    levels = {
        mention.name[-1] if mention.name[-1].isdigit() else mention.name for mention in priorities(text)
    }
    if (
        span := re.search(r"(\d) ?(?:[-–]|to|through|至) ?(?:P|Severity |Priority )?(\d)\b", text)
        if levels
        else None
    ):
        levels |= set(map(str, range(int(span[1]), int(span[2]) + 1)))
    nearby = [
        each
        for each in readings
        if (each.source.page, each.source.clause) == (sentence.page, sentence.clause)
    ]
    return {
        id(each)
        for each in (readings if clocks or everywhere else nearby)
        if (not clocks or each.metric in clocks)
        and (not levels or (each.priority and {each.priority, each.priority[-1]} & levels))
    }


def settle_targets(
    readings: list[Reading], credited: Collection[str]
) -> tuple[list[ProposedTarget], list[Plan], list[Note]]:
    """A target that earns a credit binds, however softly it is worded."""
    grouped: dict[tuple[str | None, str, str | None], list[Reading]] = {}
    for reading in readings:
        grouped.setdefault((reading.plan, reading.metric, reading.priority), []).append(reading)
    by_priority = {(plan, metric) for plan, metric, priority in grouped if priority}
    plans: dict[str | None, list[ProposedTarget]] = {}
    notes = []
    for (plan, metric, priority), group in grouped.items():
        first = group[0]
        lengths = {each.duration.within if each.duration else None for each in group}
        within = lengths.pop()
        if (
            lengths
            or within is None
            or (priority is None and (plan, metric) in by_priority and not first.for_the_rest)
        ):
            message = (
                f"No {metric} target is proposed for {priority or 'all priorities'}: no single time is clear."
            )
            notes.append(Note(message=message, **cite(group[-1].source)))
            continue
        # Plain days cannot be counted in opening hours.
        counted = "business" in within or (
            "day" not in within and any(each.in_business_time for each in group)
        )
        target = ProposedTarget(
            metric=metric,
            priority=priority,
            within=within,
            calendar=BUSINESS if counted else None,
            binding=all(each.binding for each in group) or metric in credited,
            share_percent=first.share,
            **cite(first.source),
        )
        plans.setdefault(plan, []).append(target)
    targets = plans.pop(None, [])
    return targets, [Plan(name=name or "", targets=tuple(found)) for name, found in plans.items()], notes


def odd_definitions(document: Document) -> Iterator[Note]:
    for sentence in document.sentences:
        if _DEFINES_RESPONSE_AS_FIX.search(sentence.text):
            yield Note(message="Response time is defined here as the time to a resolution.", **cite(sentence))
