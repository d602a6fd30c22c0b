"""Times for tickets. Word order, or else the nearest label, ties each to its clock, priority and plan."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from adapters.contracts.fields import Field, Fields
from adapters.contracts.gate import (
    ASPIRATION,
    OTHER_WORK,
    ROUND_THE_CLOCK,
    STARTS_THE_CLOCK,
    WEEKDAYS_ONLY,
    qualifiers,
    says_no_more,
)
from adapters.contracts.labels import THE_REST
from adapters.contracts.quantities import Duration, percentages
from adapters.contracts.readings import UNIT_IN_HEADING, Reading, allowances, counts_business_time
from adapters.contracts.scope import PLAN, UNCLEAR, plans_in
from adapters.contracts.structure import Passage
from adapters.contracts.vocabulary import (
    CLOCKS,
    CREDIT,
    Mention,
    Span,
    clocks_named,
    leading_priority,
    metrics,
    priorities,
    words,
)

_ANY_REQUEST = words(
    r"(?:^|\b(?:to|for|of|all|every|each|any|an?|acknowledge|resolve|answer) )"
    r"(?:(?:your|the|customer'?s?|technical|support|service|reported|new|help ?desk|incoming) ){0,3}"
    r"(?:ticket|incident|request|case|call|issue|enquir|inquir|quer|e-?mail|question)"
    r"(?!\w* (?:for|about|from|by|that|which|of)\b)"
    r"|^(?:(?:our|the|target|first|initial|support) ){0,3}(?:response"
    r"|resolution)(?: time)?(?: target)?(?::| is)"
    r"|(?:所有|全部|收到|接到)(?:甲方)?的?(?:工单|故障|服务请求|报修)|^(?:响应|解决)时[间限]"
)
_THE_REST = words(
    r"\([^()]{0,80}\)|\b(?:all|any|every|for|to) other\b(?= (?:support )?(?:ticket|incident|issue|request"
    r"|case|priorit))|\b(?:all|for) others\b|\b(?:everything|anything) else|其[他余]"
)
_NAMES_ITS_SUBJECT = words(
    r"\b(?:respond to|reply to|acknowledge|resolve|answer) (?!(?:it|them|such|these|those|the|this|you"
    r"|within|in|and|receipt)\b)|\b(?:all|every|any) [a-z]|所有|^(?:[\w-]+ ){0,3}(?:request|ticket|issue"
    r"|question|[ie]nquirie|report)s (?:for|about|regarding|from)\b|^[\w-]+ (?:request|ticket|issue|question"
    r"|[ie]nquirie)s\b"
)
_JOINS = words(
    r"(?: ?(?:times?|incidents?|issues?|priority|to|\([^()]{0,30}\)))? ?(?:,|,? ?and|,? ?or|/|&|、|和|及|或"
    r"|与)? ?"
)
_NAMES_ITS_CLOCK = words(
    r"\)?(?: (?:to|for)(?: an?| the)?)?(?: (?:initial|first|target))? \(?|之?以?内[^,;、。\d并]{0,8}"
    r"|一次[^,;、。\d]{0,4}| ?"
)
_A_SHARE = words(
    r"(?:at least )?(\d\d(?:\.\d)?)% of (?=(?:[\w-]+ ){0,3}(?:ticket|incident|request|case|issue|error))"
)
_HEADS_A_SHARE = words(
    r"^(?!.*(?:up-?time|availab|credit|last|actual|achieved))"
    r".*(?:complian|attain|target|of (?:ticket|incident|case))"
)
_OF_A_TICKET = words(
    r"\b(?:ticket|incident|issue|request|case|call|error|fault|problem|[ei]nquir|quer|question|customer|client"
    r"|provid|report|service|receipt|technical|level|every|objective|commit)\w*|\b(?:you|your|it|them|such|any"
    r"|shall|must|should|sent|given|made|period|respectively|until|[A-Z]\w*'s)\b"
)
_FOR_SUPPORT = words(r"support|help|ticket|contact")
_ON_SUPPORT = words(rf"{_FOR_SUPPORT.pattern}|(?<!incident )response")
_SOME_REQUESTS = words(r"\b(?:other|remaining|non-\w+|outages?|down|security|billing|where|when)\b|其他|其余")
_A_NOTICE = words(r"(?:days|hours)'? (?:\w+ ){0,2}notice|\b(?:scheduled|planned) maintenance")
_DESCRIBED_BY_IF = words(r"[^:]{1,40}: if (?:\S+ ){8}")
_PART_OF_A_DAY = words(r"\b(?:8|9|10|12) ?[x×/] ?5\b|\d ?[ap]\.?m\b|\d:\d\d")
_ASIDE = re.compile(r"(?<=\()[^()]{30,}(?=\))")
_BREAK = re.compile(r"[;,:|。、]|(?<!\d)/|/(?!\d)| [-–—→] |\band\b|\. ")
_OPENS_WITH_HOURS = words(r"during|within (?:business|working)|在?工作时")
_HEADS_HOURS = words(r"(?:\(|during )(?:\w+ )?(?:business|working|office) hours")
_HOURS_ASIDE = words(r"\(((?:business|working|office) hours(?: only)?|24 ?[x×/] ?[57])\)")
_SLASH = re.compile(r"(?<!\d)/")
_NO_PROMISE = {"example", "denial", "record", "another party"}
_ANOTHER_CASE = {"other hours", "channel"}
_MAX_MENTIONS = 40
_MAX_UNHEADED = 8
"""More cells than these, under no headings, are a table whose rows have run together."""
_UNLISTED = ""


def read_times(fields: Fields) -> Iterator[Reading]:
    """A time that gives no reading is still in doubt, if its section has a target."""
    timed, left = set(), []
    for field in fields.all:
        labels = " ".join(each.text for each in field.labels)
        text = {"daily": "24 hours", "weekly": "7 days"}.get(field.text.lower(), field.text)
        if unit := re.fullmatch(r"[<≤]? ?[\d.]+", text) and UNIT_IN_HEADING.search(labels):
            text = f"{text} {unit[1]}"
        if not (times := allowances(text)[:_MAX_MENTIONS]):
            continue
        text = _undescribed(text, times[0])
        if _is_for_tickets(field, text, times[0]):
            is_shared = times[1:] and not any(each.plans for each in field.labels)
            named = plans_in(text, fields.labels.known)[:_MAX_MENTIONS] if is_shared else []
            is_half_read = False
            for place in range(len(times)):
                plans = (tuple(owners(text, place, times, named)) or (UNCLEAR,)) if named else field.plans
                found = list(_read(own := replace(field, text=text, plans=plans), times, place))
                # What kept one time from being read may hold for the sentence's later ones.
                found = [
                    replace(one, duration=None) if is_half_read and not one.priority else one for one in found
                ]
                is_half_read = is_half_read or not any(one.duration for one in found)
                timed |= {each.section for each in found if each.duration}
                clocks = () if found else _clocks(own, times, place)[0] or ("",)
                is_a_time = {*clocks} & {*CLOCKS} or (
                    "" in clocks and (_is_on_support(field) or field.is_graded)
                )
                if is_a_time and not qualifiers([text]) & _NO_PROMISE:
                    left.append(Reading(own, clocks[0] or "other", None, None))
                yield from found
    yield from (each for each in left if each.section in timed)


def _undescribed(text: str, first: Duration) -> str:
    """Blanks what describes a priority, as in "P1 (no response from the site): 1 hour"."""
    text = _ASIDE.sub(lambda aside: aside[0] if allowances(aside[0]) else " " * len(aside[0]), text)
    if not (label := leading_priority(text)):
        return text
    start = label[0].end
    said = re.match(r"(?: \([^()]{12,}\)|(?::| [-–—]) [^:]{12,}?)(?=:| [-–—] )", text[start : first.start])
    describes = said and not says_no_more(said[0], PLAN.findall(said[0]))
    return text[:start] + " " * len(said[0]) + text[start + said.end() :] if said and describes else text


def _is_for_tickets(field: Field, text: str, first: Duration) -> bool:
    labels = [each.text for each in field.trail if not each.levels and not each.text.endswith(".")]
    is_graded = priorities(text) or any(each.levels for each in field.labels)
    return not (
        any(map(OTHER_WORK.search, labels if is_graded else [*labels, text[: first.start]]))
        or CREDIT.search(text)
        or (not is_graded and any(each.subjects == ("credit",) for each in field.above))
        or _A_NOTICE.search(text)
        or any("credit" in each.subjects for each in field.labels)
    )


def _read(field: Field, times: list[Duration], place: int) -> Iterator[Reading]:
    text, time, is_cell = field.text, times[place], bool(field.passage.header)
    before, after = text[_cut(text, times, place) : time.start], text[time.end : _cut(text, times, place + 1)]
    near = _BREAK.split(after)[0]
    levels = [each for each in _levels(text)[:_MAX_MENTIONS] if each.name not in field.plans]
    if field.is_graded and (not times[1:] or all(each.start < times[0].start for each in levels)):
        levels = []  # Those after a label's own only describe it, as in "Low: minor issues".
    labels = [_own_part(one.text, len(times), place) for one in field.labels if is_cell and not one.levels]
    clocks, is_named = _clocks(field, times, place)
    who = owners(text, place, times, levels) if levels else _inherited(field, time, clocks)
    if not (set(clocks) & set(CLOCKS) and (who or _is_on_support(field))):
        # A time beside a priority may be a target, though its column names no clock.
        if is_cell and any(each.levels for each in field.labels) and (not clocks or field.labels[0].name):
            yield Reading(field, "other", None, None)
        return
    doubts = _qualifiers(field, time.start, [before, near, *labels], after)
    is_value = is_cell or not text.endswith((".", "。"))
    if "example" in doubts or (doubts & _NO_PROMISE and not (is_value and who)):
        return
    if (levels or (field.is_graded and _DESCRIBED_BY_IF.match(text))) and not qualifiers([after]):
        doubts.discard("condition")  # "If a P1 is reported" only names the priority.
    share = None if times[1:] else _A_SHARE.search(text) or _share_of_its_row(field.passage)
    rest = f"{_since_its_clock(before) if is_named else _BREAK.split(before)[-1]} {near}"
    if field.labels and not (is_cell or field.is_graded or place) and is_value:
        rest = f"{before.removeprefix(field.labels[0].text)} {near}"
    opening = text[: times[0].start] if len(levels) < 2 or _OPENS_WITH_HOURS.match(text) else ""
    named = labels or [each.text for each in field.labels]
    hours = [text[time.start : time.end] + after, opening, *named, *field.beside]
    hours += [aside for one in field.labels if one.levels for aside in _HOURS_ASIDE.findall(one.text)]
    hours += [field.passage.lead_in, *_HEADS_HOURS.findall(" | ".join(each.text for each in field.above))]
    told = next((one for one in hours[:1] if ROUND_THE_CLOCK.search(one)), None) or " ".join(hours)
    on_weekdays = bool(WEEKDAYS_ONLY.search(told))
    is_clear = (
        len(clocks) == 1
        and (is_cell or len(field.passage.cells) <= (_MAX_UNHEADED if is_named or not times[1:] else 2))
        and who
        and (
            is_cell
            or not (levels and field.passage.cells[2:])
            or levels[0].start < len(field.passage.cells[0]) + 3
        )
        and not (doubts or UNCLEAR in field.plans or (not place and before.endswith(" or ")))
        and says_no_more(rest, [*field.plans, *filter(None, who)], *([_OF_A_TICKET] if is_named else []))
        and (share or not any(percentages(" ".join([before, after, *labels]))))
        and not (on_weekdays and (ROUND_THE_CLOCK.search(told) or _PART_OF_A_DAY.search(told)))
        # No clock runs both in business time and all the time.
        and not (time.business and ROUND_THE_CLOCK.search(after))
    )
    # How firmly it is promised is said from the last "shall" or "will" to its brackets.
    verb = re.split(r"\b(?:shall|will|must)\b", text[: time.start])[-1]
    brackets = re.findall(r"\(.{1,30}?\)", after)
    firmness = [verb, *brackets[:1], near if is_value else "", *labels, *field.beside, field.passage.lead_in]
    for priority in who or [None]:
        yield Reading(
            field,
            "other" if doubts & _ANOTHER_CASE else next(each for each in clocks if each in CLOCKS),
            None if priority in (_UNLISTED, *field.plans) else priority,
            time if is_clear else None,
            on_weekdays or counts_business_time(*hours),
            not ASPIRATION.search(" ".join(firmness)),
            for_the_rest=priority == _UNLISTED or bool(field.plans and is_cell),
            on_weekdays=on_weekdays,
            share=share and Decimal(share[1]),
        )


def _share_of_its_row(row: Passage) -> re.Match[str] | None:
    cells = (cell for name, cell in zip(row.header, row.cells, strict=False) if _HEADS_A_SHARE.search(name))
    return next(filter(None, (re.fullmatch(r"[>≥]? ?(\d\d(?:\.\d)?) ?%", each) for each in cells)), None)


def _qualifiers(field: Field, start: int, near: list[str], after: str) -> set[str]:
    """In "2 days, usually sooner" it is not the promise that is only usual."""
    further = (qualifiers([after]) | qualifiers([field.text]) & _NO_PROMISE) - {"record"}
    further |= qualifiers([field.text[:start]]) & {"record"}
    leads = [each.text for each in field.above if not each.levels][:2]
    above = qualifiers(each for each in leads if not each.endswith(".")) - {"condition"}
    return (qualifiers(near) | further | above) - {"other period", "other measure"}


def _since_its_clock(before: str) -> str:
    """The words between a clock and its time, which may make it another's: "work to fix it starts within"."""
    named = metrics(before := re.sub(r"\([^()]*\)", "", _A_SHARE.sub("", before)))
    return _BREAK.split(before[named[-1].end :])[-1] if named else ""


def _cut(text: str, times: list[Duration], place: int) -> int:
    """Where the words on one time end, and those on the next begin."""
    if place in (0, len(times)):
        return len(text) if place else 0
    unbracketed = re.sub(r"\([^()]*\)", lambda aside: " " * len(aside[0]), text[: times[place].start])
    breaks = [each.start() for each in _BREAK.finditer(unbracketed, times[place - 1].end) if each[0] != ":"]
    return max(breaks, default=times[place].start)


def _own_part(label: str, count: int, place: int) -> str:
    """Under "Day / Night", the second time of a cell is the night's."""
    parts = _SLASH.split(label)
    return parts[place] if len(parts) == count else label


def _clocks(field: Field, times: list[Duration], place: int) -> tuple[Sequence[str], bool]:
    """And whether the text itself names them."""
    named = metrics(STARTS_THE_CLOCK.sub(lambda start: " " * len(start[0]), field.text))[:_MAX_MENTIONS]
    own = _clocks_of(field.text, place, times, named) if named else []
    above = (each for each in field.above if not (field.is_graded and each.subjects == ("uptime",)))
    labelled = [each.subjects for each in (*field.labels, *above) if each.subjects]
    if field.passage.header and len(parts := _SLASH.split(field.labels[0].text)) > len(times):
        # Under "Call back / Fix", a cell's lone time is that of its own side.
        sides = _SLASH.split(field.text)
        if len(sides) == len(parts):
            return clocks_named(parts[len(_SLASH.findall(field.text, 0, times[place].start))]), False
    if own and (own != ["other"] or not field.passage.header or named[0].start < times[0].end + 3):
        return own, True
    # What a column is for comes before "other", which a row has only for want of a subject.
    clocks = min(labelled[: len(field.labels)] or labelled[:1] or [()], key=lambda each: each == ("other",))
    clocks = ("other",) if field.passage.header and field.labels[0].subjects == ("other",) else clocks
    is_bare = field.labels or field.passage.bulleted or leading_priority(field.text) or times[0].start < 12
    if not is_bare or (place and named and not field.passage.header):
        return (), False
    return [clocks[place]] if len(clocks) == len(times) else clocks, False


def _levels(text: str) -> list[Mention]:
    """The priorities, and each "all other tickets" among them."""
    rest = [Mention(*found.span(), _UNLISTED) for found in _THE_REST.finditer(text) if found[0][0] != "("]
    return sorted([*priorities(text), *rest], key=lambda mention: mention.start)


def _is_on_support(field: Field) -> bool:
    return any(_ON_SUPPORT.search(each.text) for each in field.trail)


def _inherited(field: Field, time: Duration, clocks: Sequence[str]) -> Sequence[str | None]:
    """With no priority in its words, a time is for a label's, or for all tickets, or for nothing known."""
    text, rows = _A_SHARE.sub("", field.text), field.labels[bool(field.passage.header) :]
    if own := next((each.levels for each in field.labels[::-1] if each.levels), None):
        return own
    if any(THE_REST.match(each.text) for each in rows):
        return [_UNLISTED]
    if _SOME_REQUESTS.search(text):
        return []
    has_subject = _NAMES_ITS_SUBJECT.search(text[: time.start].removesuffix("every "))
    outer = [one for one in field.above if one.levels and (len(one.text) < 90 or not one.levels[1:])]
    if outer and not has_subject and all(each.subjects or not each.name for each in rows):
        # The "Minor faults" under a "P3" describes it.
        return next((one.levels for one in outer[::-1] if leading_priority(one.text)), outer[0].levels)
    if any(each.name for each in rows):
        return []
    # Under a heading on another subject, a bare "Response time" is that subject's.
    section = next((one for one in field.above if one.text in field.passage.headings[-1:]), None)
    is_foreign = section and section.name and not any(_FOR_SUPPORT.search(one.text) for one in field.trail)
    is_first = (rows and "response" in clocks) or re.search(r"(?i)(?:first|initial) respon", text)
    is_general = field.plans or (not is_foreign and (is_first or _is_on_support(field)))
    is_for_all = _ANY_REQUEST.search(text) and not (is_foreign and rows)
    if "update" in clocks and not (field.plans or re.search(r"(?i)ticket|request|case", text)):
        return []  # These are posted for everyone during an outage.
    return [None] if is_for_all or (is_general and not has_subject) else []


def _clocks_of(text: str, place: int, times: list[Duration], clocks: list[Mention]) -> list[str]:
    """ "4 hours to respond" and "4小时内响应" name the clock after the time, whatever came before."""
    time = times[place]
    following = next((clock for clock in clocks if clock.start >= time.end), None)
    if following and _NAMES_ITS_CLOCK.fullmatch(text, time.end, following.start):
        until = times[place + 1].start if place + 1 < len(times) else None
        rest = text[following.end : until]
        has_own_time = until is not None and not re.search(r"[,;/、并。]|\band\b", rest)
        if not has_own_time:
            return [following.name]
    if _is_another_duty(text[times[place - 1].end if place else 0 : time.start], follows_a_time=place > 0):
        return []
    if clocks[0].start > time.start and not re.match(r"(?i)(?:.{0,60}, )?within|.*[一-鿿]", text):
        return []
    # A first time whose clock has no known name does not turn the order of the others round.
    first = sum(each.start < clocks[0].start for each in times) if clocks[0].start < time.start else 0
    is_led = first and _BREAK.search(text, times[first - 1].end, clocks[0].start)
    return (
        owners(text, place - first, times[first:], clocks) if is_led else owners(text, place, times, clocks)
    )


def _is_another_duty(lead: str, *, follows_a_time: bool) -> bool:
    """As in "respond promptly and send a summary within 3 days"."""
    *earlier, last = re.split(r"(?:\band\b|;)(?![^()]*\))", lead)
    if not earlier or metrics(last) or priorities(last.rstrip() + ":") or _THE_REST.search(last):
        return False
    goes_with_responding = not follows_a_time and re.match(r" (?:begin|start|commence|assign)", last)
    return not goes_with_responding and len(re.findall(r"[a-z]{3,}", last.replace("within", ""))) > 1


def owners(text: str, place: int, figures: Sequence[Span], mentions: list[Mention]) -> list[str]:
    """The mentions that a figure belongs to: those before it or after it, as the sentence has begun."""
    groups: list[list[Mention]] = []
    for mention in mentions:
        if groups and _JOINS.fullmatch(text[groups[-1][-1].end : mention.start]):
            groups[-1].append(mention)
        else:
            groups.append([mention])
    figure = figures[place]
    if mentions[0].start < figures[0].start:
        group = [group for group in groups if group[0].start < figure.start][-1]
        until = min((one[0].start for one in groups if one[0].start > group[0].start), default=len(text))
        shared = [other for other in figures if group[0].start < other.start < until]
    else:
        group, shared = next((group for group in groups if group[0].start > figure.start), []), [figure]
    names = list(dict.fromkeys(mention.name for mention in group))
    is_listed = shared[1:] and _JOINS.fullmatch(text, shared[0].end, shared[1].start)
    in_turn = is_listed or re.search(r"(?i)respectively|分别", text)
    if in_turn and len(names) > 1:
        return [names[shared.index(figure)]] if len(shared) == len(names) else []
    return names
