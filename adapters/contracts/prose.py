"""Targets in sentences and lists, where word order ties a time to its clock and priority."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from adapters.contracts.quantities import Duration, percentages
from adapters.contracts.readings import Reading, allowances, counts_business_time, is_other_work
from adapters.contracts.structure import Passage
from adapters.contracts.vocabulary import (
    ASPIRATION,
    CLOCKS,
    CREDIT,
    EXAMPLE,
    PLAN,
    Mention,
    clocks_named,
    leading_priority,
    metrics,
    plan_named,
    priorities,
    words,
)

_NOT_A_PROMISE = words(
    r"\bdouble[ds]?\b|\bon (?:public |bank )?(?:holidays|weekends)\b|^\W*(?:\w+ ){0,3}holiday|"
    r"\b(?:fails?|failed|failure) to\b|\bnot (?:been |be |yet )?(?:respon|resol|acknowl|fixed|restor|receive)"
    r"|\bunresolved|\bunanswered|\bno response|\bterminat|\bdisputes?\b|\binvoice|\baudit|\bdata subject"
    r"|\bpersonal data"
    r"|\baverage|\bmean time|\bmedian|\bhistoric|\btypically|\busually|\bpreviously"
    r"|\blast (?:year|quarter|month)"
    r"|\b(?:security|software|firmware|product) (?:updates?|patch|fix)|\bvulnerabilit"
    r"|\b(?:scheduled|planned) maintenance"
    r"|(?:days|hours)'? (?:\w+ ){0,2}notice|\bnot (?:be )?(?:required|obliged|obligated)|\bno obligation"
    r"|\bdoes not"
    r"|\b(?:customer|client|licensee|subscriber|buyer|you) (?:shall|must|will|should|agrees? to"
    r"|(?:is|are) \w+ to) (?:\w+ly )?(?:respond|repl|acknowledge|answer|resolve|fix|update|provide|confirm)"
    r"|未能?在|[仍尚]?未(?:解决|响应|恢复)|平均|争议|解除|甲方(?:应|须|需)"
)
_ANY_REQUEST = words(
    r"(?:^|\b(?:to|for|of|all|every|each|any|an?|acknowledge|resolve|answer) )"
    r"(?:(?:your|the|customer'?s?|technical|support|service|reported|new) ){0,3}"
    r"(?:ticket|incident|request|case|call|issue|enquir|inquir|quer|e-?mail|question)"
    r"(?!\w* (?:for|about|from|by|that|which|of)\b)"
    r"|^(?:(?:our|the|target|first|initial|support) ){0,3}(?:response"
    r"|resolution)(?: time)?(?: target)?(?::| is)"
    r"|(?:所有|全部|收到|接到)(?:甲方)?的?(?:工单|故障|服务请求|报修)|^(?:响应|解决)时[间限]"
)
ON_SUPPORT = words(r"support|response|help ?desk")
_LABELS_ALL = words(r"(?:(?:e-?mail|ticket|priority|technical|customer|support|SLA)\b ?)*")
_A_KIND = re.compile(
    r"(?!All|Any|Other|Support)[A-Z][\w-]+ (?:[\w-]+ )?(?i:issue|question|request|[ie]nquirie|bug"
    r"|incident)s(?=:)"
)
_ASIDE = re.compile(r"(?<=\()[^()]{30,}(?=\))")
_CONDITION = words(r"\b(?:if|unless|provided that)\b")
_DESCRIPTION = re.compile(r"(?<=\w) \([^()]{12,}\)(?=:| [-–—])")
_SOME_REQUESTS = words(
    r"\b(?:other|remaining|non-\w+|outages?|down|security|billing|if|where|when)\b|其他|其余"
)
_THE_REST = words(
    r"\([^()]{0,80}\)|\b(?:all|any|every|for|to) other\b(?= (?:support )?(?:ticket|incident|issue|request"
    r"|case|priorit))|\ball others\b|\b(?:everything|anything) else|其[他余]"
)
_NAMES_ITS_SUBJECT = words(
    r"\b(?:respond to|reply to|acknowledge|resolve|answer) "
    r"(?!(?:it|them|such|these|those|the|this|you|within|in|and|receipt)\b)|\b(?:all|every|any) [a-z]|所有"
)
_PLAN_OR_CHANNEL = words(
    r"\b(?:plan|tier|edition|package)s?\b|\b(?:gold|silver|bronze|platinum|premium) (?:customers|support)"
)
_JOINS = words(
    r"(?: ?(?:times?|incidents?|issues?|priority|to|\([^()]{0,30}\)))? ?(?:,|,? ?and|,? ?or|/|&|、|和|及|或"
    r"|与)? ?"
)
_NAMES_ITS_CLOCK = words(
    r"\)?(?: (?:to|for)(?: an?| the)?)?(?: (?:initial|first|target))? \(?|之?以?内[^,;、。\d并]{0,8}"
    r"|一次[^,;、。\d]{0,4}| ?"
)
_RUN_IN_HEADING = re.compile(r"\w+(?: \w+){0,3}\.")
_A_SHARE = words(
    r"(?:at least )?(\d\d(?:\.\d)?)% of (?=(?:[\w-]+ ){0,3}(?:ticket|incident|request|case|issue|error))"
)
_MAX_MENTIONS = 40
_UNLISTED = ""


@dataclass
class _Context:
    """What a heading or a lead-in has said about the sentences under it."""

    metrics: Sequence[str] = ()
    priorities: Sequence[str] = ()
    lead_in: str = ""
    forbidden: bool = False


def read_prose(sentences: Sequence[Passage]) -> Iterator[Reading]:
    context = _Context()
    for above, sentence in zip([None, *sentences], sentences, strict=False):
        text = sentence.text
        in_list = above and not above.text.endswith(".") and allowances(above.text)
        if sentence.opens_clause:
            # A numbered item may still belong to the list that a lead-in opened.
            goes_on = leading_priority(text) or (
                plan_named(text) and clocks_named(" ".join(sentence.headings))
            )
            context = replace(context, priorities=()) if goes_on and context.metrics else _Context()
        times = allowances(text)
        if not times:
            if (
                in_list
                and text.endswith(".")
                and not (sentence.bulleted or metrics(text) or priorities(text))
            ):
                context.metrics = ()  # Prose on another subject has ended the list.
            _update(context, sentence)
        elif (
            not (context.forbidden or is_no_promise(_A_SHARE.sub("", text) if len(times) == 1 else text))
            and not is_other_work(sentence, text[: times[0].start] if not priorities(text) else "")
            and len(times) <= _MAX_MENTIONS
        ):
            label = text[: times[0].start].rpartition(":")[0]
            if sentence.bulleted and above and allowances(above.text) and label and not metrics(label):
                context.priorities = ()  # The next item has a subject of its own.
            yield from _read(sentence, times, context)
            if named := _group_names(_levels(text)):
                context.priorities = named if len(named) == 1 and named != [_UNLISTED] else ()


def is_no_promise(text: str) -> bool:
    text = _DESCRIPTION.sub("", text, count=1) if leading_priority(text) else text
    return any(each.search(text) for each in (_NOT_A_PROMISE, CREDIT, EXAMPLE)) or any(percentages(text))


def _group_names(mentions: Sequence[Mention]) -> list[str]:
    return list(dict.fromkeys(mention.name for mention in mentions))


def _update(context: _Context, sentence: Passage) -> None:
    text = sentence.text
    named = _group_names(priorities(text + (":" if sentence.is_heading else "")))
    runs_in = sentence.opens_clause and _RUN_IN_HEADING.fullmatch(text)
    leads = (
        sentence.is_heading or runs_in or text.endswith(":") or re.search(r"(?i)follow|below|如下|以下", text)
    )
    if leading_priority(text.lstrip('"').removeprefix("For ").removeprefix("A ")) and len(named) == 1:
        context.priorities = named
    elif named:
        context.priorities = named if leads and len(named) == 1 else ()
    elif (
        sentence.is_heading
        and not sentence.bulleted
        and not re.search(r":.", text)
        and not clocks_named(text)
    ):
        context.priorities = ()
    if leads and (clocks := _group_names(metrics(text))):
        context.metrics, context.lead_in = clocks, text
        context.forbidden = bool(EXAMPLE.search(text)) or (text.endswith(":") and is_no_promise(text))
    elif leads and not (
        named or plan_named(text) or sentence.bulleted or re.search(r"(?i):.|^(?:severity|priority)\b", text)
    ):
        context.metrics, context.lead_in, context.forbidden = (), "", False


def _read(sentence: Passage, times: list[Duration], context: _Context) -> Iterator[Reading]:
    text = sentence.text
    clocks, levels = metrics(text)[:_MAX_MENTIONS], _levels(text)[:_MAX_MENTIONS]
    # Under "Severity 1" and "Response time", a bare time needs to say no more.
    is_bare = re.fullmatch(r"(?i)(?:within|<|up to)? ?", text[: times[0].start]) and not times[1:]
    is_a_value = is_bare and (context.priorities or _headed(sentence)) and context.metrics
    clocks = [] if is_a_value else clocks
    plan = plan_named(text) if len(PLAN.findall(text)) < 2 or not times[1:] else None
    is_item = (levels or plan) and (sentence.bulleted or leading_priority(text)) and len(text) < 200
    if not (clocks or is_a_value or is_item):
        return
    depends_on_plan = not plan and any(
        _PLAN_OR_CHANNEL.search(each) and not plan_named(each) for each in (text, context.lead_in)
    )
    depends_on_plan = depends_on_plan or (not plan and len(PLAN.findall(text)) > 1)
    opening = text[: times[0].start] if len(levels) < 2 or _starts_with_hours(text) else ""
    for place, time in enumerate(times):
        named = _clocks_of(text, place, times, clocks) if clocks else context.metrics
        if len(named) != 1 or named[0] not in CLOCKS:
            continue
        until = times[place + 1].start if place + 1 < len(times) else len(text)
        qualified = re.split(r";|\band\b", text[time.start : until])[0]
        business = counts_business_time(qualified, opening, context.lead_in)
        binding = not ASPIRATION.search(f"{context.lead_in} {_promise(text, time, qualified)}")
        who = owners(text, place, _spans(times), levels) if levels else _unnamed(sentence, time, context)
        is_clear = not (depends_on_plan or _CONDITION.search(qualified))
        for priority in who:
            rest, share = priority == _UNLISTED, _A_SHARE.search(text)
            yield Reading(
                sentence,
                named[0],
                priority or None,
                time if is_clear else None,
                business,
                binding,
                plan,
                for_the_rest=rest,
                share=share and Decimal(share[1]),
            )


def _levels(text: str) -> list[Mention]:
    """The priorities, and each "all other tickets" among them."""
    # A long aside may mention another priority, as in "(until it is no worse than P2)".
    named = priorities(_ASIDE.sub(lambda aside: " " * len(aside[0]), text))
    if not named and (kind := _A_KIND.match(text)) and not plan_named(text):
        return [Mention(*kind.span(), kind[0])]
    rest = [Mention(*found.span(), _UNLISTED) for found in _THE_REST.finditer(text) if found[0][0] != "("]
    return sorted([*named, *rest], key=lambda mention: mention.start)


def _unnamed(sentence: Passage, time: Duration, context: _Context) -> Sequence[str | None]:
    """With no priority in the sentence, a time is for the heading's, or for all tickets, or for nothing."""
    text = _A_SHARE.sub("", sentence.text)
    if _SOME_REQUESTS.search(text):
        return []
    if (named := context.priorities or _headed(sentence)) and not _NAMES_ITS_SUBJECT.search(
        text[: time.start].removesuffix("every ")
    ):
        return named
    # In a section on support, a promise that names no kind of request is for all.
    label = text[: time.start].rpartition(":")[0]
    is_general = plan_named(text) or _LABELS_ALL.fullmatch(label)
    on_support = ON_SUPPORT.search(" ".join([*sentence.headings[-2:], sentence.lead_in, label]))
    is_for_all = is_general and on_support and not _NAMES_ITS_SUBJECT.search(text)
    return [None] if is_for_all or _ANY_REQUEST.search(text) else []


def _headed(sentence: Passage) -> list[str]:
    """The priority whose section it stands in."""
    labels = (leading_priority(each) for each in sentence.headings if not PLAN.match(each))
    return [label[0].name for label in labels if label][-1:]


def _promise(text: str, time: Duration, qualified: str) -> str:
    """The words that say how firmly a time is promised: from the last "shall" or "will" to its brackets."""
    verbs = [verb.start() for verb in re.finditer(r"\b(?:shall|will|must)\b", text[: time.start])]
    brackets = re.search(r"\([^()]{1,30}\)", qualified)
    return text[max(verbs, default=0) : time.start] + (brackets[0] if brackets else "")


def _starts_with_hours(text: str) -> bool:
    return bool(re.match(r"(?i)during|within (?:business|working)|在?工作时", text))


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
    return owners(text, place, _spans(times), clocks)


def _is_another_duty(lead: str, *, follows_a_time: bool) -> bool:
    """As in "respond promptly and send a summary within 3 days"."""
    *earlier, last = re.split(r"(?:\band\b|;)(?![^()]*\))", lead)
    if not earlier or metrics(last) or priorities(last.rstrip() + ":") or _THE_REST.search(last):
        return False
    goes_with_responding = not follows_a_time and re.match(r" (?:begin|start|commence|assign)", last)
    return not goes_with_responding and len(re.findall(r"[a-z]{3,}", last.replace("within", ""))) > 1


def _spans(times: list[Duration]) -> list[tuple[int, int]]:
    return [(time.start, time.end) for time in times]


def owners(text: str, place: int, figures: Sequence[tuple[int, int]], mentions: list[Mention]) -> list[str]:
    """The mentions that a figure belongs to: those before it or after it, as the sentence has begun."""
    groups: list[list[Mention]] = []
    for mention in mentions:
        if groups and _JOINS.fullmatch(text, groups[-1][-1].end, mention.start):
            groups[-1].append(mention)
        else:
            groups.append([mention])
    figure = figures[place]
    if mentions[0].start < figures[0][0]:
        group = [group for group in groups if group[0].start < figure[0]][-1]
        until = min(
            (other[0].start for other in groups if other[0].start > group[0].start), default=len(text)
        )
        shared = [other for other in figures if group[0].start < other[0] < until]
    else:
        group = next((group for group in groups if group[0].start > figure[0]), [])
        shared = [figure]
    names = _group_names(group)
    in_turn = re.search(r"(?i)respectively|分别", text) or (
        len(shared) > 1 and _JOINS.fullmatch(text, shared[0][1], shared[1][0])
    )
    if in_turn and len(names) > 1:
        return [names[shared.index(figure)]] if len(shared) == len(names) else []
    return names
