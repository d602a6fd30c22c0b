"""Which plans a contract has, and which of them its credits are for."""

from collections.abc import Iterable

from adapters.contracts.proposal import Cited, Plan, ProposedCredit, Stated, Uptime
from adapters.contracts.structure import Passage
from adapters.contracts.vocabulary import CREDIT, PLAN, words
from domain.money import Number

_LIMITS = words(r"\bonly\b|\bappl(?:y|ies|icable) to|\bavailable (?:to|on|for)|\beligible\b")
_OPEN_ENDED = words(r"\b(?:not?|never|except|above|higher|up|all|every|other|also|including)\b|n't|\+")
_NAMES_A_PLAN = words(rf"(?:{PLAN.pattern})(?= ?(?:only|plans?|tiers?|customers|and\b|or\b|[,&/+)]))")
_SUFFIX = words(r"(?: (?:support|plan|tier|edition))+$")


def plans_with_credits(passage: Passage) -> list[str] | None:
    """The plans that it keeps credits to. None if it sets no such limit, and empty if they are unclear."""
    text = passage.text
    if passage.cells or "%" in text or not (CREDIT.search(text) and _LIMITS.search(text)):
        return None
    named = [name for name in _NAMES_A_PLAN.findall(text) if name[0].isupper()]
    return None if not named else [] if _OPEN_ENDED.search(text) else list(dict.fromkeys(named))


def kept_to_plans(credits: list[ProposedCredit], sentences: list[Passage]) -> list[ProposedCredit]:
    """A general credit becomes that of the plans which earn it, if the contract agrees on which they are."""
    limits = {tuple(named) for each in sentences if (named := plans_with_credits(each))}
    plans = limits.pop() if len(limits) == 1 else ()
    if not plans or len(credits) != 1 or credits[0].plan:
        return credits
    return [credits[0].model_copy(update={"plan": plan}) for plan in plans]


def usual_names(names: Iterable[str | None]) -> dict[str | None, str]:
    """ "Gold Support" is the plan that another section calls "Gold"."""
    named = list(dict.fromkeys(filter(None, names)))
    first = {_SUFFIX.sub("", name).casefold(): name for name in sorted(named, key=len, reverse=True)}
    return {name: first[_SUFFIX.sub("", name).casefold()] for name in named}


def all_plans(
    targeted: list[Plan], uptimes: dict[str, Uptime], credits: list[ProposedCredit]
) -> tuple[Plan, ...]:
    plans = {plan.name: plan for plan in targeted}
    for name in filter(None, [*uptimes, *(credit.plan for credit in credits)]):
        promise = uptimes.get(name)
        stated = promise and Stated[Number](
            value=promise.percent, **promise.model_dump(include=set(Cited.model_fields))
        )
        plans[name] = plans.get(name, Plan(name=name)).model_copy(update={"uptime": stated})
    return tuple(plans.values())
