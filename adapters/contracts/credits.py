"""What a late ticket or an outage earns at a plain rate: for each breach, hour or day, or pro rata."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from adapters.contracts.bands import COMPARES
from adapters.contracts.figures import ODD_FEE, Figure, Found, Statement, fees_named, figures
from adapters.contracts.gate import DISCLAIMER
from adapters.contracts.limits import before_the_cap
from adapters.contracts.proposal import Fee, ProposedCredit, cite
from adapters.contracts.quantities import show
from adapters.contracts.readings import Reading
from adapters.contracts.times import owners
from adapters.contracts.vocabulary import (
    CLOCKS,
    CREDIT,
    UPTIME,
    clocks_named,
    metrics,
    priorities,
    subjects,
    words,
)

_NOT_OWED = words(
    r"\blate payment|\binterest\b|\boverdue (?:amount|invoice|payment)|\b(?:customer|client) "
    r"(?:shall|will|must) pay|逾期付款|逾期支付|甲方应?(?:向乙方|按.{0,30}向乙方)|\bterminat\w+ "
    r"(?:fee|charge)|\bconfidential"
)
DENIES = words(
    r"\bno (?:service |SLA )?credit|\bnot (?:be )?(?:entitled|eligible|subject|earn|attract|give rise|carry)"
    r"|^(?:\(?but|,) not\b(?! (?:to )?exceed| more)"
)
_GIVES = words(
    r"\b(?:discount|reduc)\w*|\b(?:pays?|owes?) (?:to )?(?:the )?(?:customer|client|you)|\b"
    r"(?:receives?|entitled to|earns?) [^%,;]{1,40}%"
)
_PER_BREACH = words(
    r"\b(?:each|every|per|any)\b(?: [\w-]+){0,5}? (?:breach|miss|fail|fault|violat|incident|ticket"
    r"|occurrence|occasion|instance|event|case|request|default|time\b|late|target|response)"
    r"|\bnumber of\b.{0,40}(?:breach|miss|fail|violat)|\bcredit for an? (?:[\w-]+ ){0,4}(?:breach|miss)\b"
    r"|\bbreaches ?[×x*]|\bwhenever\b|\ban? (?:missed|late)\b|\blate to an?\b|\bmiss(?:es)? an? |\bfor that "
    r"(?:ticket|incident|breach|request)|每(?:发生|出现|违[约反]|超时|延[误迟]|有)?一?[次起单张例]|次数"
)
_CONDITIONAL = words(
    r"\b(?:one|single) (?:service )?credit|\bonce\b|\bhowever many|"
    r"\b(?:first|second|third|subsequent|further|additional|consecutive|repeated) (?:(?!response"
    r"|reply)\w+ )?(?:breach|miss|fail|violat|late)|\b(?:more|fewer) than \w+ (?:\w+ )?(?:breach|times"
    r"|incidents|tickets)|\bor more\b|\bby more than|\bwhichever|\b(?:greater|lesser) of|\bdiscretion"
    r"|\b(?:after|beyond|above) the first|连续|以上|\b(?:more than|exceed|up to|at least|m(?:ax|in)imum of"
    r"|capped at) [^;]{1,24}? per (?:breach|incident|ticket)"
)
_EACH_TIME = words(
    r"\b(?:each|every|per)(?: (?P<how>full|whole|complete|completed|started|cumulative|continuous|additional"
    r"|further|business|working|calendar))*(?: (?P<count>\w+(?: \(\d+\))?)[- ](?=minute"
    r"|hours))? ?\b(?P<unit>minute|hour|day)s?\b(?P<part>,? \(?or (?:any )?(?:part|portion"
    r"|fraction))?|每(?:逾期|延[迟误]|超[过时出]|迟延)?[一\d]{0,3} ?个?(?:小时|天|日|分钟|工作日)"
)
_BEYOND = words(
    r"\b(?:additional|further|beyond|in excess|over|above|after|below|business|working|first|up to)\b"
    r"|\bexceed\w* (?:the|our|that)\b"
)
_PRO_RATA = words(
    r"(?:in proportion|proportional|proportionate) to (?:\w+ ){0,4}(?:downtime|outage|unavailab)|pro[- ]?rat"
    r"(?:a|ed) (?:\w+ ){0,8}for (?:the )?(?:\w+ ){0,3}(?:downtime|outage|unavailab)"
)
_FEE_FOR_THE_TIME = words(
    r" [^;]{0,50}\b(?:fees?|cost|charges?|amount)\b[^;]{0,120}\b(?:for|of|during) (?:the )?"
    r"(?:period|time|duration|downtime|portion[^;]{0,60}(?:down|unavail))|.{0,2}(?:故障|不可用)时[间长]"
)
_DEFINES_BREACH = words(
    r'(?:an? )?"[\w ]{0,30}(?:breach|failure|default|miss)[\w ]{0,12}" (?:means|is|occurs)'
)
_SOME_TIME = words(r"\b(?!each|every)[a-z]{4,}(?<!ed) times?\b")
"""Such as a "recovery time", which may be none of the clocks."""
_SOME_TICKETS = re.compile(
    r"\b(?!Each|Every|Any|Per|The|For|Late|Support|Service|SLA|Response|Resolution|Such)[A-Z]\w+ "
    r"(?i:ticket|incident|fault|case|call)s?\b|(?i:clause|section) \d[\d.]*\(\w\)"
)
"""Those of a priority that is not known by its name, or that only a cross-reference gives."""
_LONGER = words(r"(?:exceed|longer than|more than)[a-z ]{1,30}$")

Fields = dict[str, Any]


def read_credits(
    said: list[Statement], targets: list[Reading], signs: dict[str, str], usual: Fee | None
) -> Iterator[Found[ProposedCredit]]:
    definitions = (each.passage.text for each in said if _DEFINES_BREACH.match(each.passage.text))
    binding = dict.fromkeys(each.metric for each in targets if each.binding and each.metric != "update")
    clocks = clocks_named(next(definitions, "")) or list(binding)
    times = {each.within for each in targets if each.within}
    for statement in said:
        passage = statement.passage
        is_owed = (statement.on_credits or _GIVES.search(passage.text)) and not _NOT_OWED.search(passage.text)
        if not is_owed or _CONDITIONAL.search(f"{passage.lead_in} {passage.text}"):
            continue
        for text in _in_words(statement):
            fee = "other" if ODD_FEE.search(text) else usual or "other"
            found = [replace(each, fee=fee) if each.fee == "other" else each for each in figures(text, signs)]
            if subjects(f"{passage.lead_in} {text}") == ["uptime"]:
                formulas = _for_outages(text, found, fee)
            else:
                # A target's time may be said again. Any other would be a condition.
                found = [one for one in found if one.is_rate or not (one.time and one.time.within in times)]
                formulas = _per_breach(statement, text, found, clocks)
            for fields in formulas:
                credit = ProposedCredit(**fields, **cite(passage))
                yield Found(credit, [(passage, 0, before_the_cap(passage.text))])


def _in_words(statement: Statement) -> Iterator[str]:
    """What a passage grants, less its cap and what it denies. A cell is put in the words of its headings."""
    row = statement.passage
    paying = [pair for pair in zip(row.header[1:], row.cells[1:], strict=False) if CREDIT.search(pair[0])]
    for name, cell in paying:
        fees = (fees_named(name) or fees_named(row.lead_in)) if cell.endswith("%") else ()
        # The first cell may only number the row.
        label = next(
            (each for each in row.cells[:2] if priorities(f"{each}:") or metrics(each)), row.cells[0]
        )
        clocks = [] if clocks_named(f"{label} {name}") else clocks_named(" ".join(row.header))
        text = f"{label}: {' and '.join(clocks)} {name} {cell}"
        if before_the_cap(text) == len(text) and len(fees) < 2:
            yield text + "".join(f" of the {fee}ly fee" for fee in fees)
    if not paying:
        parts = re.split(r"(?=;|\(?\bbut\b|, not\b)", row.text[: before_the_cap(row.text)])
        yield "".join(part for part in parts if not DENIES.search(part))


def _per_breach(statement: Statement, text: str, found: list[Figure], clocks: list[str]) -> Iterator[Fields]:
    """`clocks` are what a credit is for when nothing near it names one."""
    passage = statement.passage
    scope, fees = f"{passage.lead_in} {text}", {each.fee for each in found if each.fee}
    # A sum beside a share only says what the fee is, or what the share comes to.
    rates = [f for f in found if not (fees and f.money and text.endswith(("(", "fee of "), 0, f.start))]
    is_plain = rates and all(each.money or each.kind == "percent" for each in rates)
    if not (is_plain and _PER_BREACH.search(scope)) or _EACH_TIME.search(scope):
        return
    levels = priorities(text)
    mentions = [mention for mention in metrics(text) if mention.name in CLOCKS]
    earlier = reversed(re.split(r"(?<=\.) ", statement.before))
    near = [passage.lead_in, *(one for one in earlier if not (DENIES.search(one) or DISCLAIMER.search(one)))]
    named = next(filter(None, map(subjects, [text, *near, *passage.headings[-1:]])), clocks)
    is_shared = len(rates) > max(1, len(levels), len(mentions))
    is_unknown = (not subjects(scope) and _SOME_TIME.search(text)) or (
        not levels and _SOME_TICKETS.search(text)
    )
    if "uptime" in named or is_shared or is_unknown or (metrics(text) and not clocks_named(scope)):
        return
    fees = fees or {*fees_named(passage.lead_in)}
    for place, rate in enumerate(rates):
        what = owners(text, place, rates, mentions) if rates[1:] and mentions and named[1:] else named
        who = [level.name for level in levels or priorities(passage.lead_in)]
        who = owners(text, place, rates, levels) if rates[1:] and levels else who
        fee = rate.fee or (min(fees) if len(fees) == 1 else "other")
        share: Fields = {"percent_per_breach": rate.number, "fee": fee}
        formula = {"amount_per_breach": rate.money} if rate.money else share
        for metric in what:
            yield from ({"metric": metric, "priority": p, **formula} for p in dict.fromkeys(who) or [None])


def _for_outages(text: str, found: list[Figure], usual: Fee) -> Iterator[Fields]:
    each_time = _EACH_TIME.search(text)
    times = [each.time for each in found if each.time and not each.is_rate]
    longer = [time.within for time in times if _LONGER.search(text[: time.start])]
    steps = [time.within for time in times if each_time and time.start in range(*each_time.span())]
    rates = [each for each in found if each.is_rate or not each.time]
    if any(
        not one.is_rate and (COMPARES.search(text[: one.start]) and UPTIME.match(text, one.end + 1))
        for one in rates
    ):
        return
    if rates[1:] or longer[1:] or len(times) != len([*longer, *steps]) or _BEYOND.search(text):
        return
    fields = {"metric": "uptime", "outage_longer_than": next(iter(longer), None)}
    if each_time and rates and (formula := _by_the_time(each_time, rates[0], steps, rates[0].fee or usual)):
        yield fields | formula
    elif not (each_time or rates) and _PRO_RATA.search(text) and CREDIT.search(text):
        yield {**fields, "pro_rata_times": 1}
    elif not each_time and rates and rates[0].kind == "times" and _FEE_FOR_THE_TIME.match(text, rates[0].end):
        yield {**fields, "pro_rata_times": rates[0].number}


def _by_the_time(each: re.Match[str], rate: Figure, steps: list[str | None], fee: Fee) -> Fields | None:
    unit, step = (each["unit"] or "").lower(), next(iter(steps), None)
    is_share = rate.kind == "percent"
    if re.match(r",? \(?or\b", each.string[each.end() :]):
        return None  # Some other way to count a part of an hour.
    if unit == "day" and re.match(r" (?:on which|in which|with|that|where)\b", each.string[each.end() :]):
        share = {"percent_per_day": rate.number, "fee": fee} if is_share else None
        return {"amount_per_day": rate.money} if rate.money else share
    if rate.of_service and unit == "hour" and not (each["count"] or each["how"] or each["part"]):
        return {"pro_rata_times": rate.number * 24}
    if not is_share or unit == "day" or not (step or (unit == "hour" and not each["count"])):
        return None
    counted = "completed" if re.search("full|whole|complete", each[0]) else None
    return {
        "fraction_per_hour": show(rate.number / 100) if rate.number == rate.value else str(rate.value / 100),
        "fee": fee,
        "step": None if step == "1h" else step,
        "hours_counted": "started" if each["part"] or each["how"] == "started" else counted,
    }
