"""Whom a term is for: the plans that words name, and the products or services that a contract tells apart."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal

from adapters.contracts.quantities import percentages
from adapters.contracts.vocabulary import Mention, metrics, words

UNCLEAR = ""
"""In place of a plan's name, where the words say only whom a term is not for."""

PLAN = words(
    r"\b(?:free|basic|starter|standard|essentials?|developer|pro|professional|enhanced|advanced|premium"
    r"|premier|enterprise|bronze|silver|gold|platinum|growth|hobby|ultimate"
    r"|business(?! (?:hours?|days?|impact)))\b|[金银铜]牌|(?:标准|基础|高级|企业)版"
)
_NOUN = r"(?i:plans?|tiers?|editions?|packages?)\b"
_WHO = r"(?i:support(?! (?:hours|team|days))|(?:customer|client|user|subscriber|account|subscription)s?)\b"
_AND = r"(?:,? and |,? or |, | [&+] | ?/ ?)"
_NAME = rf"(?:(?i:{PLAN.pattern})|\b[A-Z][a-z]+\b)(?: Plus\b)?"
_NAMES = re.compile(
    rf"(?P<names>{_NAME}(?:{_AND}{_NAME}){{0,5}})(?P<more>\+| (?:and|or) (?:above|higher|up)\b)?"
    rf"(?:(?P<noun>(?i: support)?[- ]{_NOUN})|(?P<who> {_WHO})|(?=(?P<end> ?(?:[^\w\s-]|$)| -"
    r"|(?i: (?:only|SLAs?|uptime|availability|response|credits?|gets?|is|has|with|within)\b))))?"
)
_NOT_BEFORE = words(r"(?:\b(?:except|excluding|not|no|other than)\b(?: [a-z]+){0,4} |\bnon-)$")
_NOT_AFTER = words(r"(?: \w+)? (?:is|are|do|does|has|have|gets?|receives?)(?: not?\b|n't| excluded)")
_INCLUDED = words(
    r"(?:(?:everything|features|benefits) (?:in|of|from) (?:the )?(?:\w+ )?|\b(?:certain|some) )$"
)
_NO_PLAN = words(
    r"action|maintenance|recovery|continuity|remediation|mitigation|improvement|project|payment|pricing|paid|subscription"
    r"|we|each|every|any|this|that|these|some|other|higher|lower|different|both|applicable|current|selected"
)
_GENERAL = (
    r"the|an?|our|your|all|and|or|of|for|on|in|by|to|per|services?|levels?|SL[AO]s?|agreement|support"
    r"|technical|customers?|clients?|users?|plans?|tiers?(?! \w\b)|only|first|initial|target(?:s|ed)?|times?"
    r"|timeframes?|commit\w+|guarantee[ds]?|objectives?|goals?|max(?:imum|\.)|min(?:imum|\.)|value|up-?time"
    r"|availability|month(?:ly)?|quarterly|annual|yearly|percent(?:age)?|credits?|amount|schedule|"
    r"(?:business|working|office) (?:hours|days)|hours|minutes|days|status|frequency|details?|overview"
    r"|compar\w+|summary|terms?|standards|metrics?|overall|expected|within|incidents?|tickets?|e-?mail|priority"
    r"(?! plus)|severity|introduction|scope|purpose|definitions?|general|eligibility|title|indicative|fees?"
    r"|[ivx]{1,4}(?=\.)"
    r"|时[间限]|目标|服务|首次|可用[性率]"
)
_TRIMMED = words(rf"^(?:(?:{_GENERAL})\b|[^\w(])+|(?:\b(?:{_GENERAL})|[^\w)+%])+$")
_ASIDE = re.compile(r" ?\((?![^\W\d][^\s\d()]*(?: [^\s\d()]+)?\))[^()]*\)")


def name_in(label: str) -> str:
    """What is left of a label less the words that any term may have: the "Search" of "Search uptime"."""
    if label.startswith("Priority Support"):
        return "Priority"  # Elsewhere the word only heads priorities.
    if label.startswith("Everything in"):
        return ""
    for each in reversed(metrics(label := re.sub(r"^[\d.]+% (?=\()", "", label[:200]))):
        label = f"{label[: each.start]} {label[each.end :]}"
    label = re.sub(r"\(([^()]*)\)", lambda aside: aside[0] if _TRIMMED.sub("", aside[1]) else "", label)
    name = _TRIMMED.sub("", " ".join(_ASIDE.sub("", label).split()))
    return _TRIMMED.sub("", re.sub(r"^\(([^()]*)\)$", r"\1", re.split(r" [-–—] |: ", name)[0]))


def plans_in(text: str, known: Collection[str] = ()) -> list[Mention]:
    """Those called a plan, and usual or `known` names of plans that stand where only a name can."""
    plans = []
    for found in _NAMES.finditer(text):
        names = [each for each in re.split(_AND, found["names"]) if name_in(each)]
        if not all(PLAN.match(each) or each in known for each in names):
            is_last = names and found["names"].endswith(names[-1])  # Not so in "Region or Service tier".
            is_plan = found["noun"] and is_last and not any(map(_NO_PLAN.fullmatch, names))
        else:
            # "Standard" alone may be a priority.
            is_a_priority = names == ["Standard"] and len(PLAN.findall(text)) < 2
            is_bare = (found["end"] is not None or found["more"]) and not is_a_priority
            # In lower case, the "standard" of "standard support channels" is only an adjective.
            is_named = found[0][0].isupper() or (found["who"] or "").endswith("s") or names[:1] == ["premium"]
            is_plan = found["noun"] or (found["who"] and is_named) or (is_bare and found[0][0].isupper())
            is_aside = re.search(r"(?:minute|hour|day)s? \($", text[: found.start()]) and found["end"] == ")"
            is_plan = is_plan or not found[0].isascii() or (is_aside and found[0] != "business")
        before = text[max(0, found.start() - 40) : found.start()]
        if is_plan and not (text[: found.end()].endswith("s (Business") or _INCLUDED.search(before)):
            is_denied = _NOT_BEFORE.search(before) or _NOT_AFTER.match(text, found.end())
            plans += [Mention(*found.span(), UNCLEAR if is_denied else n[0].upper() + n[1:]) for n in names]
    return plans


def is_open_ended(text: str) -> bool:
    """Whether plans that it does not name are meant too, as in "Gold and above"."""
    ends = (one.end("names") for one in _NAMES.finditer(text) if PLAN.match(one[0]))
    return any(re.match(r"\+|(?: \w+){0,2} (?:and|or) (?:above|higher|up)\b", text[end:]) for end in ends)


def usual_names(name: str, promised: Mapping[str, Decimal]) -> list[str]:
    """The plans that a name stands for, as they are spelled where they are `promised` an uptime.

    "Disk and Tape" stands for "Disk (SSD)" and "Tape", and "99.5%" for each plan that is promised as much.
    """
    if name in promised:
        return [name]
    own, percents = _words(name), [each.value for each in percentages(name)]
    among = [each for each in promised if _words(each) <= own]
    is_whole = sorted(word for each in among for word in _words(each)) == sorted(own)
    return (among if is_whole else [each for each in promised if [promised[each]] == percents]) or [name]


def in_full(name: str, listed: Collection[str]) -> str:
    """The "Studio Pro" of a table of plans, where other passages say "Pro"."""
    own = _words(name)
    fuller = [each for each in listed if own and own <= _words(each)]
    return fuller[0] if len(fuller) == 1 and name not in listed else name


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"\(.*?\)|\band\b", "", name.casefold())))
