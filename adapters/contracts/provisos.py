"""What a contract says of its targets away from their figures: which bind, and in which hours they run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from adapters.contracts.document import Document
from adapters.contracts.fields import Field, Fields
from adapters.contracts.footnotes import Footnotes, is_a_footnote
from adapters.contracts.gate import BUSINESS_TIME, DISCLAIMER, ROUND_THE_CLOCK, qualifiers
from adapters.contracts.readings import Reading, allowances, counts_business_time
from adapters.contracts.structure import Passage, Place
from adapters.contracts.vocabulary import clocks_named, priorities, words

_SAYS_WHEN_CLOCKS_RUN = words(
    r"\b(?:time(?:r|line|frame)?s?|targets?|clocks?|periods?|deadlines?|figures|hours|levels|SLAs?)\b.{0,60}"
    r"\b(?:measured|counted|reckoned|calculated|based on|refers?|stated|counts?|runs?|appl(?:y|ies)|accrues?"
    r"|expressed|elapsed|pauses?|stops?|(?:are|is) (?:in |within |during )?(?:business|working))\b"
    r"|(?:时[间限]).{0,30}计[算时]"
)
_IN_SOME_HOURS = words(
    r"\b(?:measured|counted|calculated|counts?|runs?|appl(?:y|ies)|accrues?) (?:\w+ly )?"
    r"(?:in|during|within|inside) (?:(?!\d|real|each|any|an? )[\w'-]+ ){1,4}(?:hours|times?|window)\b"
)
_CONTINUOUSLY = words(r"\bcontinuous|\belapsed time")
_GIVES_SUPPORT = words(
    r"\bsupport (?:\w+ ){0,3}(?:during|within|in) (?:\w+ ){0,2}(?:business|working|office) hours"
)
_AT_NIGHT = words(rf"{ROUND_THE_CLOCK.pattern}|\b(?:out[- ]of|after|outside(?: \w+){{0,3}})[- ]hours")
_OPENING_HOURS = words(rf"{BUSINESS_TIME.pattern}|\b(?:mon|sun)day (?:to|through|-)")
_SOME_HOURS = words(r"\b(?:business|working|office|support|service|core|opening) hours")
_ON_TARGETS = words(r"\btime|target|\bSLA|level|priorit|severit|respon|resol|ticket|request|\bappl")
_NO_TICKET = words(r"mainten|up-?time|availability|phone|\bchat|work-?around|\bcharge|\bbill|\bmeans\b")
_DEFINES = words(r'^(?:references? to )?"|^references? to \w+ (?:hours|days)')
_AND_ELSE = re.compile(r";|,? (?:but|while|whereas|except)\b|,? and (?=all|the|other)|,其[他余]")
_AS_EACH_SAYS = words(r",? (?:except|unless)\b[^,;]{0,50}\b(?:stated|specified|noted|marked|shown)\b[^,;]*")
_ON_HOURS = words(rf"{BUSINESS_TIME.pattern}|\bhours\b|\btimes?\b|\bdays\b|clock|24 ?[x×/]")
_MAX_PROVISOS = 50


@dataclass(frozen=True)
class _Reach:
    """The targets that some words speak of. Where they name no clock, priority or plan, they reach all."""

    clocks: frozenset[str]
    levels: frozenset[str]
    plans: frozenset[str]

    def covers(self, reading: Reading, *clocks: str) -> bool:
        return (
            (not self.clocks or bool(self.clocks & {reading.metric, *clocks}))
            and (not self.levels or _level(reading.priority or "") in self.levels)
            and (not self.plans or bool(self.plans & {*reading.field.plans}))
        )


_Said = tuple[_Reach, bool | None]
"""And whether those targets run in business time. None where that is unclear."""


def with_provisos(document: Document, fields: Fields, readings: list[Reading]) -> list[Reading]:
    """Applies sentences such as "Resolution times are not binding" to the targets that they speak of."""
    # "Standard support" is all support, unless some target is for a plan or priority of that name.
    unused = {"Standard"} - {name for each in readings for name in (each.priority, *each.field.plans)}

    def reach(text: str) -> _Reach:
        levels, plans = {_level(each.name) for each in priorities(text)}, {*fields.labels.plans_in(text)}
        return _Reach(frozenset(clocks_named(text)), frozenset(levels - unused), frozenset(plans - unused))

    for sentence in [each for each in document.sentences if DISCLAIMER.search(each.text)][:_MAX_PROVISOS]:
        parts = filter(DISCLAIMER.search, re.split(r";|\bbut\b|\bwh(?:ile|ereas)\b", sentence.text))
        named = reach(next(parts, sentence.text))
        readings = [replace(r, binding=False) if _is_disclaimed(r, named, sentence) else r for r in readings]
    said = [(reach(text), business) for text, business in _calendars(document, fields)]
    timed = {each.source.place for each in readings}
    sections = {each.source.headings for each in readings}
    near = (one for one in document.sentences if one.headings in sections or _ON_TARGETS.search(one.text))
    loose = [reach(one.text) for one in near if one.place not in timed and _may_stop_a_clock(one)]
    return list(map(_Clocks(document, readings, said, loose[:_MAX_PROVISOS]).placed, readings))


class _Clocks:
    """When a target's clock runs, where its own words do not say."""

    def __init__(
        self, document: Document, readings: list[Reading], said: list[_Said], loose: list[_Reach]
    ) -> None:
        self._loose = loose
        self._said = said + _for_the_others(document, readings)
        own = {each.source.place for each in readings if each.in_business_time is not None}
        self._by_day, self._footnotes = set(_supported_by_day(document, own)), Footnotes(document)
        self._answered = {
            one.source.place for one in readings if one.metric == "response" and one.source.header
        }
        self._always = {
            _level(one.priority) for one in readings if one.priority and one.in_business_time is False
        }
        self._always.update(*(named.levels for named, business in said if business is False))
        timed = {each.source.place for each in readings}
        self._has_hours = any(
            _OPENING_HOURS.search(one.text) for one in document.sentences if one.place not in timed
        )

    def placed(self, reading: Reading) -> Reading:
        if reading.in_business_time is not None or not (answers := self._answers(reading)):
            return reading
        if None in answers or len(answers) > 1:
            return (
                reading if reading.duration and reading.duration.business else replace(reading, duration=None)
            )
        return replace(reading, in_business_time=answers.pop())

    def _answers(self, reading: Reading) -> set[bool | None]:
        """Those of the words that name it most closely. None is an unclear one."""
        marked = self._footnotes.on(reading.field)
        if marked is None:
            return {None}
        if notes := [each.text for each in marked if _ON_HOURS.search(each.text)]:
            is_plain = len(notes) == 1 and not qualifiers(notes) & {"other hours", "condition", "channel"}
            return {_in_business_time(notes[0]) if is_plain else None}
        # The other times of a row run on the calendar of its response.
        also = ["response"] if reading.source.place in self._answered else []
        said = [
            ((bool(named.levels), bool(named.plans), reading.metric in named.clocks), business)
            for named, business in self._said
            if named.covers(reading, *also)
        ]
        if said:
            closest = max(closeness for closeness, _ in said)
            return {business for closeness, business in said if closeness == closest}
        if reading.source.place in self._by_day:
            return {True}
        # Where some priorities are said to run at all hours, it is no longer plain that the others do.
        is_lesser = self._always and reading.priority and _level(reading.priority) not in self._always
        is_unclear = (is_lesser and self._has_hours) or any(each.covers(reading) for each in self._loose)
        return {None} if is_unclear else set()


def _level(priority: str) -> str:
    """P1 is Severity 1, and Class A is A."""
    return priority[-1:] if re.search(r"\d$| [A-D]$", priority) else priority


def _is_disclaimed(reading: Reading, named: _Reach, sentence: Passage) -> bool:
    """Words that name no clock speak only of their own clause."""
    is_near = (reading.source.page, reading.source.clause) == (sentence.page, sentence.clause)
    return named.covers(reading) and bool(named.clocks or is_near)


def _calendars(document: Document, fields: Fields) -> Iterator[tuple[str, bool | None]]:
    """Words on when clocks run, and whether that is in business time. None where it depends."""
    sentences = (each.text for each in document.sentences if not is_a_footnote(each))
    texts = list(filter(_says_when_clocks_run, sentences))[:_MAX_PROVISOS]
    hours = [each.text for each in fields.all if _gives_a_priority_its_hours(each)][:_MAX_PROVISOS]
    for text in (_AS_EACH_SAYS.sub("", each) for each in (*texts, *hours)):
        if priorities(text) and "condition" in qualifiers([text]):
            yield text, None
        for part in (each for each in _AND_ELSE.split(text) if not allowances(each)):
            is_on_tickets = not re.search(r"(?i)up-?time|availab|down|mainten|outage|credit", part)
            if (business := (_in_business_time if is_on_tickets else counts_business_time)(part)) is not None:
                yield part, business
            elif is_on_tickets:
                yield from [(part, False)] if _CONTINUOUSLY.search(part) and not _DEFINES.match(text) else []


def _in_business_time(text: str) -> bool | None:
    said = counts_business_time(text)
    return True if said is None and _IN_SOME_HOURS.search(text) else said


def _may_stop_a_clock(sentence: Passage) -> bool:
    """It speaks of business hours, but neither defines them nor is plainly about something else."""
    text = sentence.text
    is_prose = text.endswith(".") and not (
        sentence.cells or is_a_footnote(sentence) or re.search(r"\d", text)
    )
    return bool(
        is_prose and _SOME_HOURS.search(text) and not (_DEFINES.match(text) or _NO_TICKET.search(text))
    )


def _says_when_clocks_run(text: str) -> bool:
    """A definition of "business hours" does not say that any clock runs in them."""
    return bool(_SAYS_WHEN_CLOCKS_RUN.search(text) and (clocks_named(text) or not _DEFINES.match(text)))


def _gives_a_priority_its_hours(field: Field) -> bool:
    """For every plan, as in "P1 is handled 24/7" or "Low: office hours"."""
    if field.passage.cells or field.plans or (business := counts_business_time(field.text)) is None:
        return False
    is_labelled = any(each.levels for each in field.labels)
    return bool((is_labelled or not business) and priorities(field.text) and not qualifiers([field.text]))


def _for_the_others(document: Document, readings: list[Reading]) -> list[_Said]:
    """Where only P1 is handled at night, the clocks of the other priorities stop."""
    texts = (one.text for one in document.sentences if " only" in one.text and _AT_NIGHT.search(one.text))
    always = {_level(each.name) for text in texts for each in priorities(text)}
    used = {_level(each.priority) for each in readings if each.priority}
    others = frozenset(used - always)
    return [(_Reach(frozenset(), others, frozenset()), True)] if others and used & always else []


def _supported_by_day(document: Document, own: set[Place]) -> Iterator[Place]:
    """The passages of the sections which say so, leaving aside the times that have hours of their `own`."""
    for _, group in groupby(document.sentences, lambda each: each.headings):
        section = list(group)
        text = "\n".join(each.text for each in section if each.place not in own)
        if _GIVES_SUPPORT.search(text) and not ROUND_THE_CLOCK.search(text):
            yield from (each.place for each in section)
