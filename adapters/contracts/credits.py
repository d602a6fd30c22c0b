"""What a breach earns: a percentage of a fee, or a fixed sum."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from adapters.contracts.document import Document, Passage
from adapters.contracts.limits import about_credits, cap_in, fee_of
from adapters.contracts.proposal import Note, ProposedCredit, cite
from adapters.contracts.prose import owners
from adapters.contracts.quantities import amounts, percentages
from adapters.contracts.uptime import read_uptime_credits
from adapters.contracts.vocabulary import (
    CLOCKS,
    CREDIT,
    DISCLAIMER,
    UPTIME,
    clocks_named,
    metrics,
    priorities,
    words,
)

_PER_BREACH = words(
    r"\b(?:each|every|per|any)\b(?: [\w-]+){0,5}? (?:breach|miss|fail|fault|violat|incident|ticket|occurrence"
    r"|occasion|instance"
    r"|event|case|request|default|time\b|late|target)|\bnumber of\b.{0,40}(?:breach|miss|fail|violat)"
    r"|\bcredit for an? (?:[\w-]+ ){0,4}(?:breach|miss)\b"
    r"|\bbreaches ?[×x*]|\bwhenever\b|每(?:发生|出现|违[约反]|超时|延[误迟]|有)?一?[次起单张例]|次数"
)
_CONDITIONAL = words(
    r"\b(?:first|second|third|subsequent|further|additional|consecutive|repeated) (?:(?!response)\w+ )?"
    r"(?:breach|miss|fail|violat)"
    r"|\b(?:more|fewer) than \w+ (?:\w+ )?(?:breach|times|incidents|tickets)|\bor more\b|\bby more than"
    r"|\bwhichever|\b(?:greater|lesser) of|\bdiscretion|\b(?:after|beyond|above) the first|连续|以上"
    r"|\b(?:each|every|per)(?: (?:full|whole|additional|further|cumulative|complete|started|business|working"
    r"|\d+)){0,3}"
    r" (?:hour|day|minute)s?\b|每(?:逾期|延[迟误]|超[过时出]|迟延)?[一\d]{0,3} ?个?(?:小时|天|日|分钟|工作日)"
)
_LIMIT_PER_BREACH = words(
    r"\b(?:more than|exceed|up to|at least|m(?:ax|in)imum of|capped at) [^;]{1,24}? per (?:breach|incident"
    r"|ticket)"
)
_DEFINES_BREACH = words(
    r'(?:an? )?"[\w ]{0,30}(?:breach|failure|default|miss)[\w ]{0,12}" (?:means|is|occurs)'
)
_CONTRAST = words(r"(?=;|\(?\bbut\b|, not\b)")
_DENIES = words(
    r"\bno (?:service |SLA )?credit|\bnot (?:be )?(?:entitled|eligible|subject|earn|attract|give rise|carry)"
    r"|^(?:\(?but|,) not\b(?! (?:to )?exceed| more)"
)


def read_credits(
    document: Document, clocks: Collection[str], signs: dict[str, str]
) -> tuple[list[ProposedCredit], list[Note]]:
    """`clocks` are those that bind, which are what a credit is for when it names none."""
    found = list(read_uptime_credits(document))
    taken = [credit.quote for credit in found]
    clocks = _clocks_of_a_breach(document) or clocks
    notes = []
    header: list[str] = []
    for sentence, earlier in about_credits(document):
        if (cells := sentence.cells) and CREDIT.search(sentence.text) and not any(percentages(sentence.text)):
            header = cells
        elif cells and len(cells) == len(header):
            sentence = _row_as_sentence(sentence, cells, header)
        cap = cap_in(sentence, signs)
        text = sentence.text[: cap[0]] if cap else sentence.text
        text = "".join(part for part in _CONTRAST.split(text) if not _DENIES.search(part))
        rates = _rates(text, signs)
        if not rates or any(sentence.quote in quote for quote in taken):
            continue
        credits = list(_per_breach(sentence, text, rates, earlier, clocks))
        found += credits
        if not credits and any("fee" in formula for _, _, formula in rates):
            notes.append(Note(message="This credit has a shape that is not read.", **cite(sentence)))
    formulas: dict[tuple[str, str | None], dict[str, ProposedCredit]] = {}
    for credit in found:
        formula = credit.model_dump_json(exclude={"page", "quote", "clause"})
        formulas.setdefault((credit.metric, credit.priority), {}).setdefault(formula, credit)
    agreed = []
    for (metric, _), rivals in formulas.items():
        *others, last = rivals.values()
        if others:
            message = f"No {metric} credit is proposed: the contract gives more than one."
            notes.append(Note(message=message, page=last.page, quote=last.quote, clause=last.clause))
        else:
            agreed.append(last)
    return agreed, notes


def _clocks_of_a_breach(document: Document) -> list[str]:
    definitions = (each.text for each in document.sentences if _DEFINES_BREACH.match(each.text))
    return clocks_named(next(definitions, ""))


def _row_as_sentence(row: Passage, cells: list[str], header: list[str]) -> Passage:
    """A row of a table with a credit column, in the words of its headings."""
    column = next(place for place, heading in enumerate(header) if CREDIT.search(heading))
    fee = re.search(r"% ?( of [^()]+)", header[column])
    rate = cells[column] + (fee[1] if fee and cells[column].endswith("%") else "")
    return replace(row, text=f"{cells[0]}: {header[column]} {rate}") if column else row


def _rates(text: str, signs: dict[str, str]) -> list[tuple[int, int, dict[str, Any]]]:
    """Each percentage with its fee, which may be written once for them all; failing those, each sum."""
    shares = [share for share in percentages(text) if 0 < share.value <= 100]
    fees = [fee_of(text, share.start, share.end) for share in shares]
    named = set(filter(None, fees))
    if not shares:
        return [(start, end, {"amount_per_breach": money}) for start, end, money in amounts(text, signs)]
    return [
        (
            share.start,
            share.end,
            {"percent_per_breach": share.value, "fee": fee or (min(named) if len(named) == 1 else "other")},
        )
        for share, fee in zip(shares, fees, strict=True)
        if named
    ]


def _per_breach(
    sentence: Passage,
    text: str,
    rates: list[tuple[int, int, dict[str, Any]]],
    earlier: list[str],
    clocks: Collection[str],
) -> Iterator[ProposedCredit]:
    lead_in = next(
        (each for each in reversed(earlier if sentence.bulleted else earlier[-1:]) if each.endswith(":")), ""
    )
    scope = f"{lead_in} {text}"
    if _LIMIT_PER_BREACH.search(sentence.text):
        return
    if not _PER_BREACH.search(scope) or _CONDITIONAL.search(scope):
        return
    if (UPTIME.search(scope) or metrics(text)) and not clocks_named(scope):
        return
    levels = priorities(text)
    mentions = [mention for mention in metrics(text) if mention.name in CLOCKS]
    spans = [(start, end) for start, end, _ in rates]
    context = [each for each in earlier[-3:] if not (_DENIES.search(each) or DISCLAIMER.search(each))]
    inherited = next(filter(None, map(clocks_named, [lead_in, *reversed(context)])), [])
    if len(rates) > 1 and len(levels) < len(rates) and len(mentions) < len(rates):
        return
    for place, (_, _, formula) in enumerate(rates):
        named = clocks_named(text) or inherited or list(clocks)
        who = [level.name for level in levels or priorities(lead_in)]
        if len(rates) > 1:
            named = owners(text, place, spans, mentions) if len(named) > 1 and mentions else named
            who = owners(text, place, spans, levels) if levels else who
        for metric in named:
            for priority in dict.fromkeys(who) or [None]:
                yield ProposedCredit(metric=metric, priority=priority, **formula, **cite(sentence))
