"""The promised uptime, and the shortest outage that counts against it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from adapters.contracts.fields import Field, Fields
from adapters.contracts.figures import Found, Statement, period_in
from adapters.contracts.gate import ASPIRATION, BUSINESS_TIME, qualifiers, says_no_more
from adapters.contracts.labels import Label
from adapters.contracts.proposal import Stated, Uptime, cite
from adapters.contracts.quantities import LEAST_UPTIME, Percentage, percentages
from adapters.contracts.scope import UNCLEAR, plans_in
from adapters.contracts.times import owners
from adapters.contracts.vocabulary import CREDIT, UPTIME, words

_PROMISES = words(
    r"commit|guarantee|at least|target|maintain|ensure|provide|offer|promise|warrant|\baims?\b|strive|\bgoal"
    r"|objective|service level|\bSL[AO]s?\b|\b(?:shall|will)\b|not? (?:less|lower) than|不低于|保证|承诺"
)
_BOUNDS_A_BAND = words(
    r"(?<!not )(?<!no )(?<!not fall )(?<!not be )(?:below|less than|lower than|under|between|up to|<"
    r"|(?<!不)低于)(?: the| our)? ?\d|\d ?%? ?(?:[-–~]|to) ?[<>]? ?[\d.]+ ?%"
)
_A_FORMULA = words(
    r"[×÷*=] ?100|\b(?:x|from|by|refund|assumed to be) 100|100 ?% ?(?:[-−–]|minus|less)|\\times"
)
_NAMED = words(
    r"(?:uptime|availability) (?:commitment|guarantee|target) of [a-z -]{0,50}\(?[\d.]+ ?%\)?|[\d.]+% "
    r"(?:\w+ )?(?:uptime|availability) (?:commitment|guarantee|target)"
)
_DEFINES = words(r"calculat\w+|measur\w+|means|is the (?:percent|\w+ number|share)|defined|统计|计算")
_NO_PERIOD = words(
    r"\b(?:days|hours) (?:a|per) year|\((?=[^()]*\d ?(?:h|m|day))[^()]*\)|[\d.]+ ?(?:hours?|min\w*)[\w ]*"
    r"(?:/|per )\w+"
)
_OF_UPTIME = words(
    r"up-?time|availab\w+|month(?:ly)?|quarter(?:ly)?|annual(?:ly)?|year(?:ly)?|calendar|credits"
)
_FOR_A_SERVICE = words(r"^[^%]*% (?:\w+ )?(?:uptime|availability) for ((?:[\w-]+ ){0,3}[\w-]+)\.?$")
_A_WORD_ASIDE = re.compile(
    rf"[\w ]{{0,20}}\((?!{_OF_UPTIME.pattern}|target|guarantee|minimum|measured|rolling|objective)"
    r"[a-z]{4,}\)"
)
_BETWEEN_TWO = re.compile(r"[;，]|(?:,|,? and) (?=(?:at least )?[\d.]+ ?%)")
_NO_OUTAGE = words(
    r"mainten|notice|schedul|\bplanned|announc|per month|total|response time|respond to"
    r"|notif|report|mortem|credit|维护"
)
_LESS_OTHER_TIME = words(r"(minutes.*?),? \(?(?:excluding|other than|except)\b.*")
_THROUGHOUT = words(
    r"(?:percentage of continuous|\ball\b[^;]{0,160}\bfail\w* (?:during|throughout|over|for) "
    r"an?(?: continuous)?) $"
)
_SHORTEST = words(
    r"(?P<short>(?:less|shorter|fewer) than|under|低于|少于|小于|不足) ?$|(?P<long>at least|minimum of) $"
    r"|(?P<longer>(?:more|longer) than|exceed(?:s|ing)) $"
)


@dataclass(frozen=True)
class Promise:
    field: Field
    uptime: Uptime | None
    """None where something qualifies it that a term cannot hold."""
    percent: Decimal
    is_firm: bool
    """A line such as "99.9% uptime is 43 minutes down" counts only for want of a firmer one."""


def usual_promises(promises: list[Promise]) -> list[Promise]:
    """Those that were read. A monthly one is taken before a yearly."""
    is_monthly = any(each.uptime and each.uptime.period == "month" for each in promises)
    return [p for p in promises if p.uptime and (p.uptime.period in (None, "month") or not is_monthly)]


def read_uptimes(fields: Fields, said: list[Statement]) -> Iterator[Promise]:
    statements = {each.passage.place: each for each in said}
    usual = _usual_period([each.passage.text for each in said])
    alone = [one for one in fields.all if re.fullmatch(r"9[\d.]+ ?%", one.passage.text)]
    # Captions may stand above their figures or below. Only if the first figure has one are they above.
    is_unsure = len({one.text for one in alone}) > 1 and not all(one.plans for one in alone)
    unsure = {one.passage.place for one in alone if is_unsure}
    for field in fields.all:
        shares = [each for each in percentages(field.text) if LEAST_UPTIME <= each.value <= 100][:20]
        if not (shares and (statement := statements.get(field.passage.place))):
            continue
        # Services may be grouped under words that elsewhere grade tickets.
        labels, above = (tuple(map(Label.as_name, each)) for each in (field.labels, field.above))
        if not labels and (served := _FOR_A_SERVICE.search(field.text)):
            labels = (fields.labels.of(served[1]).as_name(),)
        field = replace(field, labels=labels, above=above)
        if field.passage.place in unsure:
            yield Promise(replace(field, plans=()), None, shares[0].value, is_firm=False)
            continue
        if statement.on_credits and (named := _NAMED.search(field.text)):
            # "If we miss the 99.9% uptime commitment" states it in passing.
            shares = [each for each in shares if each.start in range(*named.span())]
            yield from (_promise(field, each, named[0], usual) for each in shares)
        elif _is_on_uptime(field, statement):
            plans, parts = plans_in(field.text, fields.labels.known), _BETWEEN_TWO.split(field.text)
            for place, share in enumerate(shares):
                text, own = parts[place] if len(parts) == len(shares) else field.text, field.plans
                if shares[1:] and (plans or not UPTIME.search(text)):
                    own = (*(owners(field.text, place, shares, plans) if plans else ()),) or (UNCLEAR,)
                if "other measure" not in qualifiers([text]) or UPTIME.search(text):
                    yield _promise(replace(field, plans=own), share, text, usual)


def _usual_period(texts: list[str]) -> str:
    """The words that say over what time uptime is measured, where a promise does not."""
    defining = (t for t in texts if UPTIME.search(t) and _DEFINES.search(t) and not CREDIT.search(t))
    definitions = [_NO_PERIOD.sub("", each) for each in defining]
    if periods := set(filter(None, map(period_in, definitions))):
        return "month" if "month" in periods else " ".join(periods)
    is_weekly = any(re.search(r"\bweek\b", one) and re.search("SLA|[Uu]ptime", one) for one in texts)
    return "week" if is_weekly and "month" not in " ".join(texts).lower() else " ".join(definitions)


def _is_on_uptime(field: Field, statement: Statement) -> bool:
    """And is no band of a scale, nor part of a formula."""
    text, is_cell = field.text, bool(field.passage.header)
    if _A_FORMULA.search(text) or (statement.on_credits and _BOUNDS_A_BAND.search(text)):
        return False
    if qualifiers([text]) & {"example", "denial", "another party"}:
        return False
    if statement.on_credits and not any(each.plans or _PROMISES.search(each.text) for each in field.labels):
        is_band = field.passage.bulleted or CREDIT.search(
            " ".join([field.passage.lead_in, *field.passage.header])
        )
        if is_band or any(
            each.is_rate or 0 < each.value < LEAST_UPTIME for each in statement.figures if not each.time
        ):
            return False
    own = [subject for each in field.labels for subject in each.subjects]
    if "credit" in own or "other measure" in qualifiers(each.text for each in field.labels):
        return False
    if is_cell and field.plans and re.match(r"[\d.]+% SLA\b", text):
        return True
    is_a_share_of_time = "% of the time" in text and not any(each.time for each in statement.figures)
    if (
        UPTIME.search(text)
        or (is_a_share_of_time and "guarantee" in text)
        or (is_cell and "uptime" in own and "other" not in field.labels[0].subjects)
    ):
        return True
    nearest = next((each.subjects for each in field.trail if each.subjects), ())
    is_sla = any(each.text == "SLA" for each in field.labels) and set(nearest) <= {"other"}
    is_promised = (field.plans or _PROMISES.search(text)) and not field.passage.cells
    return bool(field.labels or len(text) < 30 or is_promised) and ("uptime" in nearest or is_sla)


def _promise(field: Field, share: Percentage, text: str, usual: str) -> Promise:
    """`text` is the part of the field that speaks of this share."""
    labels, outer = [one.text for one in field.labels], [one.text for one in field.above]
    after = field.text[share.end :]
    spans = (_NO_PERIOD.sub("", each) for each in (text, field.text, *labels, *field.beside, *outer, usual))
    spans = (re.sub(r"\b30[- ]?d(?:ays?)?\b", "month", each) for each in spans)
    span = next((each for each in spans if period_in(each) or "other period" in qualifiers([each])), "")
    leads = qualifiers(each for each in outer[:2] if not each.endswith(".")) - {"condition"}
    value = _NO_PERIOD.sub("", re.split(r", |;| \((?![^()]*\b(?:only|for|with)\b)", after)[0])
    is_value = not (
        UPTIME.search(after[:30] if field.passage.header else field.text) or "guarantee that" in text
    )
    is_firm = bool(_PROMISES.search(" ".join([field.text, *labels])) or field.plans or field.passage.header)
    is_clear = (
        (is_firm or labels or not field.text.endswith(".") or _PROMISES.search(field.passage.setting))
        and qualifiers([text, *labels]) | leads <= {"other period", "other hours", "channel", "other measure"}
        and "other measure" not in qualifiers([field.text[max(0, share.start - 40) : share.end + 16]])
        and (period_in(span) or not span)
        and (field.plans or not _A_WORD_ASIDE.match(after))
        and not _BOUNDS_A_BAND.search(_NO_PERIOD.sub("", text))
        and all(each.value < 1 or each.value == share.value for each in percentages(text))
        and (not is_value or says_no_more(value, field.plans, _OF_UPTIME, _DEFINES))
    )
    uptime = Uptime(
        percent=share.value,
        period=period_in(span),
        business_hours_only=any(map(BUSINESS_TIME.search, (text, *labels))),
        binding=not ASPIRATION.search(field.text),
        **cite(field.passage),
    )
    return Promise(field, uptime if is_clear else None, share.value, is_firm)


def read_shortest_outages(said: list[Statement]) -> Iterator[Found[Stated[str]]]:
    for statement in said:
        passage, text = statement.passage, _LESS_OTHER_TIME.sub(r"\1", statement.passage.text)
        # A row's first cell would name one service among several.
        if not UPTIME.search(passage.cells[0] if passage.header else text):
            continue
        denied = re.search(r"(?i)\bnot\b|exclu|ignor|disregard|不[计算视]", f"{passage.setting} {text}")
        for figure in (each for each in statement.figures if each.time and each.time.unit == "minute"):
            side = _SHORTEST.search(text[: figure.start])
            own = text[: figure.start].rpartition(";")[2] + text[figure.start :].partition(";")[0]
            or_more = re.search(r"or (?:more|longer)", text[figure.start : figure.end + 24])
            is_least = or_more or _THROUGHOUT.search(text[: figure.start])
            kind = "long" if is_least else side and side.lastgroup
            is_gap = re.match(r" (?:after|apart|before|later)\b", text[figure.end :])
            is_defined = kind != "longer" or re.search(r'means|defined|\bcount|considered|: |^"', text)
            is_brief = figure.value in range(1, 31) and not (is_gap or _NO_OUTAGE.search(own))
            if kind and is_defined and is_brief and (kind == "short") == bool(denied):
                # An outage of just that length would count under the term, so "more than" stays listed too.
                term = Stated[str](value=f"{figure.value}m", **cite(passage))
                yield statement.found(term, *([] if kind == "longer" else [figure]))
