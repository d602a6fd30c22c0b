"""The promised uptime, and the shortest outage that counts against it."""

import re
from collections.abc import Iterator

from adapters.contracts.figures import Found, Statement, period_in
from adapters.contracts.proposal import Stated, Uptime, cite
from adapters.contracts.quantities import percentages
from adapters.contracts.structure import Passage
from adapters.contracts.tables import plan_of_row
from adapters.contracts.vocabulary import (
    ASPIRATION,
    BUSINESS_TIME,
    CREDIT,
    PLAN,
    UPTIME,
    clocks_named,
    plan_named,
    words,
)

_PROMISES = words(
    r"commit|guarantee|at least|target|maintain|ensure|provide|offer|promise|warrant|\baims?\b|strive"
    r"|\bSL[AO]\b|(?:shall|will) (?:be|make|keep|achieve|have)|不低于|保证|承诺"
)
_NO_PROMISE = words(
    r"\b(?:vendors|providers|partners) (?:that|which|who)\b|"
    r"\b(?:our|its) (?:\w+ ){0,2}(?:provider|supplier|host)s?\b|"
    r"(?<!not )(?<!no )(?<!not fall )(?:below|less than|under|between|<|(?<!不)低于) ?\d|\bhistoric|\blast "
    r"(?:year|\d)|\bpast\b|\bdurab|持久|\bterminat|\bupstream|\b(?:not|cannot|n't) (?:\w+ )?"
    r"(?:guarantee|promise|warrant)|[×÷*=] ?100|\b(?:x|from|by|assumed to be) 100|100 ?% ?[-−]"
)
_NAMED = words(
    r"(?:uptime|availability) (?:commitment|guarantee|target) of [a-z -]{0,50}\(?[\d.]+ ?%\)?|[\d.]+% "
    r"(?:\w+ )?(?:uptime|availability) (?:commitment|guarantee|target)"
)
_SHORTEST = words(
    r"(?P<short>(?:less|shorter|fewer) than|under|低于|少于|小于|不足) ?$|(?P<long>at least|minimum of) $"
)


def read_uptimes(said: list[Statement]) -> Iterator[tuple[str | None, Uptime]]:
    """Each promise, with the plan that it is for."""
    defined = {
        period_in(text)
        for each in said
        if UPTIME.search(text := each.passage.text)
        and re.search(r"(?i)calculat|measur|means|is the (?:percent|\w+ number|share)|统计|计算", text)
        and not CREDIT.search(text)
    } - {None}
    for statement in said:
        passage = statement.passage
        for plan, text in _cells(passage) if passage.header else _sentence(statement):
            shares = [each.value for each in percentages(text) if each.value >= 1]
            if (
                len(shares) == 1
                and 90 <= shares[0] <= 100
                and not _NO_PROMISE.search(text)
                and not clocks_named(text)
            ):
                period = period_in(re.sub(r"(?i)\b(?:days|hours) (?:a|per) year", "", text)) or (
                    min(filter(None, defined)) if len(defined) == 1 else None
                )
                limited, binding = bool(BUSINESS_TIME.search(text)), not ASPIRATION.search(text)
                yield (
                    plan,
                    Uptime(
                        percent=shares[0],
                        period=period,
                        business_hours_only=limited,
                        binding=binding,
                        **cite(passage),
                    ),
                )


def _sentence(statement: Statement) -> Iterator[tuple[str | None, str]]:
    passage, text = statement.passage, statement.passage.text
    if named := _NAMED.search(text):
        yield (
            plan_named(text),
            text[max(0, named.start() - 12) : named.end()]
            if statement.on_credits and len(statement.figures) > 1
            else text,
        )
        return
    if (
        any(each.is_rate for each in statement.figures)
        or CREDIT.search(passage.lead_in)
        or (
            statement.on_credits
            and re.search(r"(?i)or (?:higher|above|more|greater)|none|no credit", text)
            and passage.is_heading
        )
    ):
        return
    label = re.match(r"([^:%]{1,40}?) ?(?::| [-–—]) ", text)
    if (
        label
        and not UPTIME.search(label[1])
        and (passage.bulleted or PLAN.search(label[1]))
        and UPTIME.search(text + passage.setting)
    ):
        yield label[1], text
    elif UPTIME.search(text) and (
        _PROMISES.search(text)
        or (passage.is_heading and "100" not in text)
        or (label and not statement.on_credits)
    ):
        yield plan_named(text), text


def _cells(row: Passage) -> Iterator[tuple[str | None, str]]:
    for heading, cell in zip(row.header[1:], row.cells[1:], strict=True):
        if (CREDIT.search(" ".join(row.header)) and not _PROMISES.search(heading)) or CREDIT.search(heading):
            continue
        if UPTIME.search(row.cells[0]):
            several = sum("%" in each for each in row.cells[1:]) > 1
            yield heading if several or PLAN.search(heading) else None, f"{row.cells[0]} {cell}"
        elif UPTIME.search(row.header[0]) and not UPTIME.search(heading) and "%" not in row.cells[0]:
            yield heading if len(row.header) > 2 and not _PROMISES.search(heading) else None, cell
        elif UPTIME.search(heading) or (
            _PROMISES.search(heading) and UPTIME.search(row.setting) and plan_of_row(row)
        ):
            yield row.cells[0][:60] or None, f"{heading} {cell}"


def read_shortest_outages(said: list[Statement]) -> Iterator[Found[Stated[str]]]:
    for statement in said:
        text = statement.passage.text
        if not UPTIME.search(text) or re.search(
            r"(?i)mainten|notice|schedul|per month|total|respon|维护", text
        ):
            continue
        for figure in statement.figures:
            side = _SHORTEST.search(text[: figure.start])
            denied = re.search(
                r"(?i)\bnot\b|exclu|ignor|disregard|不[计算视]", f"{statement.passage.lead_in} {text}"
            )
            is_brief = (
                figure.time and figure.time.unit == "minute" and figure.value <= 30 and figure.value % 1 == 0
            )
            is_a_gap = re.match(r" (?:after|apart|before|later)\b", text[figure.end :])
            if side and is_brief and not is_a_gap and bool(side["short"]) == bool(denied):
                yield statement.found(
                    Stated[str](value=f"{figure.value}m", **cite(statement.passage)), figure
                )
