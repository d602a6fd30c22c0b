"""What a contract says of its targets away from their figures: which bind, and in which hours they run."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from adapters.contracts.document import Document
from adapters.contracts.fields import Field, Fields
from adapters.contracts.gate import BUSINESS_TIME, DISCLAIMER, ROUND_THE_CLOCK, qualifiers
from adapters.contracts.readings import Reading, allowances, counts_business_time
from adapters.contracts.structure import Passage, Place
from adapters.contracts.vocabulary import clocks_named, priorities, words

_SAYS_WHEN_CLOCKS_RUN = words(
    r"\b(?:times?|targets?|clocks?|periods?|hours|levels|SLAs?)\b.{0,60}\b(?:measured|counted|calculated"
    r"|based on|refers?|stated|counts?|runs?|appl(?:y|ies)|accrues?|expressed|(?:are|is) "
    r"(?:in |within |during )?(?:business|working))\b|(?:时[间限]).{0,30}计[算时]"
)
_GIVES_SUPPORT = words(
    r"\bsupport (?:\w+ ){0,3}(?:during|within|in) (?:\w+ ){0,2}(?:business|working|office) hours"
)
_ONLY_SOME_AT_NIGHT = words(
    rf"^(?=.*\bonly\b)(?=.*(?:{ROUND_THE_CLOCK.pattern}|\b(?:out[- ]of|after|outside(?: \w+){{0,3}})[- ]hours))"
)
_DEFINES = words(r'^(?:references? to )?"|^references? to \w+ (?:hours|days)')
_AND_ELSE = re.compile(r";|,? (?:but|while|whereas|except)\b|,? and (?=all|the|other)|,其[他余]")
_A_FOOTNOTE = re.compile(r"[_>( ]*(?:\\\*|\*(?![*])|\*{3}|[†‡¹²³])")
_A_STAR = re.compile(r"\| *[^|*]*[\w)] ?(?:\\?\*(?!\*)|[†‡¹²³]) *\|")
_MAX_PROVISOS = 50


def with_provisos(document: Document, fields: Fields, readings: list[Reading]) -> list[Reading]:
    """Applies sentences such as "Resolution times are not binding" to the targets that they speak of."""
    unused = {"Standard"} - {name for each in readings for name in (each.priority, *each.field.plans)}

    def amend(text: str, clause: Passage | None, **change: Any) -> None:
        """Those that a text names by clock, priority or plan. If it names no clock, only a `clause`'s."""
        clocks, plans = clocks_named(text), {*fields.labels.plans_in(text)}
        levels = {each.name[-1] if each.name[-1].isdigit() else each.name for each in priorities(text)}
        # "Standard support" is all support, unless some target is for a plan or priority of that name.
        levels, plans = levels - unused, plans - unused
        # The other times of a row run on the calendar of its response.
        by_row = "in_business_time" in change and clocks == ["response"]
        responses = (each.source for each in readings if each.metric == "response")
        rows = {each.place for each in responses if each.header} if by_row else ()
        for place, each in enumerate(readings):
            is_near = not clause or (each.source.page, each.source.clause) == (clause.page, clause.clause)
            if (
                (each.metric in clocks or each.source.place in rows if clocks else is_near)
                and (not levels or (each.priority and {each.priority, each.priority[-1]} & levels))
                and (not plans or plans & {*each.field.plans})
                and ("binding" in change or each.in_business_time is None)
            ):
                readings[place] = replace(each, **change)

    for sentence in [each for each in document.sentences if DISCLAIMER.search(each.text)][:_MAX_PROVISOS]:
        parts = filter(DISCLAIMER.search, re.split(r";|\bbut\b|\bwh(?:ile|ereas)\b", sentence.text))
        amend(next(parts, sentence.text), sentence, binding=False)
    general = [each.text for each in document.sentences if _says_when_clocks_run(each.text)][:_MAX_PROVISOS]
    general += [each.text for each in fields.all if _gives_a_priority_its_hours(each)][:_MAX_PROVISOS]
    for text in general:
        if priorities(text) and "condition" in qualifiers([text]):
            amend(text, None, duration=None)
    clauses = (part for text in general for part in _AND_ELSE.split(text))
    for part in sorted(clauses, key=lambda each: not priorities(each)):
        if (business := counts_business_time(part)) is not None and not allowances(part):
            amend(part, None, in_business_time=business)
    nightly = (priorities(each.text) for each in document.sentences if _ONLY_SOME_AT_NIGHT.search(each.text))
    if always := {each.name for named in nightly for each in named} & {each.priority for each in readings}:
        daily = (
            n for n, one in enumerate(readings) if one.priority not in always and one.in_business_time is None
        )
        for place in daily:
            readings[place] = replace(readings[place], in_business_time=True)
    own = {each.source.place for each in readings if each.in_business_time is not None}
    changes = dict(_by_section(document, own))
    return [
        replace(one, **changes.get(one.source.place, {})) if one.in_business_time is None else one
        for one in readings
    ]


def _says_when_clocks_run(text: str) -> bool:
    """A definition of "business hours" does not say that any clock runs in them."""
    return bool(_SAYS_WHEN_CLOCKS_RUN.search(text) and (clocks_named(text) or not _DEFINES.match(text)))


def _gives_a_priority_its_hours(field: Field) -> bool:
    """For every plan, as in "P1 is handled 24/7" or "Low: office hours"."""
    if field.passage.cells or field.plans or (business := counts_business_time(field.text)) is None:
        return False
    is_labelled = any(each.levels for each in field.labels)
    return bool((is_labelled or not business) and priorities(field.text) and not qualifiers([field.text]))


def _by_section(document: Document, own: set[Place]) -> Iterator[tuple[Place, dict[str, Any]]]:
    """By a passage's place, what its section implies for a time that has no calendar of its `own`."""
    for _, group in groupby(document.sentences, lambda each: each.headings):
        section = list(group)
        text = "\n".join(each.text for each in section if each.place not in own)
        if _GIVES_SUPPORT.search(text) and not ROUND_THE_CLOCK.search(text):
            yield from ((each.place, {"in_business_time": True}) for each in section)
        elif any(_A_FOOTNOTE.match(each.quote) and BUSINESS_TIME.search(each.text) for each in section):
            # A star is lost with its markup, so it is not known which cell or column the footnote is for.
            starred = {each.cells for each in section if _A_STAR.search(each.quote)}
            yield from (
                (one.place, {"duration": None}) for one in section if starred & {one.cells, one.header}
            )
