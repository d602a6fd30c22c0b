"""The three checks of what a reply says against what its case backs."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from domain.money import POINTS, Money
from domain.replies.clauses import Draft
from domain.replies.problems import Problem, ProblemCode, problem
from domain.replies.promises import Promise, promises
from domain.replies.remedies import is_approved, promised_remedies
from domain.replies.standing import Standing
from domain.replies.text import Phrase

_YES = r"""(?:approv(?:e|es|ed)|grant(?:s|ed)?|accept(?:s|ed)?|agrees?|sign(?:s|ed)? (?:\w+ )?off|says? yes
    |uph[eo]ld
    |go(?:es)? through|go(?:es)? your way|authori[sz]e[sd]?|okay|green[ -]?light|rubber[ -]stamp(?:ed)?
    |honou?red
    |succeed|successful|(?:\w+ ){1,2}in your favou?r|side with you)"""
_CERTAIN = r"(?:sure|certain|confident|positive|guaranteed?|promise|assured?|bound|expect|doubt)"
_GUARANTEE = Phrase(rf"""
    (?<!\byou )\b(?:will|shall|going to|{_CERTAIN} to|always|should)
    (?: \w{{2,14}}ly| be| get| all| soon| of course){{0,3}}[ ]
    {_YES}\b(?! or\b| (?:it|this|them|your \w+) or\b| (?:a|the|on a) (?:time|date|plan)|, \w+ (?:less|or))
    |\bwill (?:\w+ly )?(?:get|have) (?:\w+ |¤ ){{1,3}}(?:approved|signed off|granted)
    |\b{_CERTAIN}\b[^,]{{0,50}}\b(?:approval|approved
    |(?:positive|favou?rable|good) (?:outcome|result|decision|answer))
    |\b(?:approval|outcome|result|sign-off|it) is (?:\w+ly |all but )?(?:guaranteed|certain|assured|a given)
    |\b(?:a|mere) formality|\bas good as (?:done|approved|yours)
    |\bconsider (?:it|this|that|\w+ \w+) (?:done|approved)
    |\bdone deal|\bforegone conclusion|\bin the bag|\banswer will be (?:a )?yes
    |\byou will (?:\w+ly )?(?:get|receive|have) (?:what|everything|all) (?:that )?you
    |\b(?:legal|lawyers?) (?:team )?will (?:\w+ly )?(?:confirm|rule|find) (?:that|the (?:fault|credit|defect))
    |(?:一定|肯定|必定|必然|绝对|保证|铁定|百分之?百|100%|包您?|会)[^,否]{{0,8}}?
    (?:批准|通过(?![邮电短微])|同意|获批|批下来|答应|批的|如您所愿)(?!或|与否|后)
    |走个?(?:形式|流程|过场)|板上钉钉|十拿九稳""")
# Here the denial is the guarantee.
_NO_REFUSAL = Phrase(r"""
    \b(?:will not|never|no (?:way|chance|reason)\b[^,]{0,30}?) ?(?:be |get )?
    (?:refus|reject|declin|den(?:y|ied)|turn(?:ed)? (?:\w+ )?down|says? no)|不(?:会|可能)被?(?:拒绝|驳回|不批)
    |(?:审批|申请|批准)(?:肯定|绝对|一定)?(?:没有?|不会有)问题""")
_DECIDED = Phrase(r"""
    \b(?:request|claim|escalation|it|this) (?:has|is|was)
    (?: been| now| already){0,2} (?:approved|granted|upheld)
    |\bmanager has (?:already )?(?:approved|agreed to it|signed)
    |(?:申请|请求|经理|主管)已经?(?:获批|批准|通过|同意)""")


def check_backing(draft: Draft, standing: Standing) -> tuple[Problem | None, ...]:
    made = [promise for promise in promises(draft) if not _states_limit(promise, standing)]
    unapproved = list(_uncovered(made, (*standing.approved, *standing.issued)))
    remedies = [quote for name, quote in promised_remedies(draft) if not is_approved(name, standing.remedies)]
    unissued = _uncovered([promise for promise in made if promise.done], standing.issued)
    # "I have refunded you" names no figure and promises nothing more; it is only untrue.
    still_promised = [promise.quote for promise in unapproved if promise.amount or not promise.done]
    return (
        problem(
            ProblemCode.UNAPPROVED_AMOUNT,
            (*still_promised, *remedies),
            "The reply promises what no approved compensation covers "
            f"(approved: {_listed((*standing.approved, *standing.issued))})",
            "Get the compensation approved first, or call it a request that may be refused.",
        ),
        problem(
            ProblemCode.UNRECORDED_ACTION,
            (promise.quote for promise in unissued),
            f"The reply says that a refund or credit was made, and the case shows no such thing "
            f"(issued: {_listed(standing.issued)})",
            "Issue the compensation first, or do not say that it is done.",
        ),
        problem(
            ProblemCode.GUARANTEED_OUTCOME,
            _guarantees(draft, standing, unapproved, remedies),
            "The reply promises the result of an escalation that is still open",
            "Say who decides and that the request may be refused, or wait for the decision.",
        ),
    )


def _states_limit(promise: Promise, standing: Standing) -> bool:
    amount = promise.amount
    return bool(amount and promise.capped and not promise.done and any(map(amount.equals, standing.limits)))


def _uncovered(made: Sequence[Promise], grants: Sequence[Money]) -> Iterator[Promise]:
    totals = {total.unit: total.amount for total in Money.totals(grants)}
    parts: dict[str, set[Decimal]] = {unit: set() for unit in totals}
    spent = dict.fromkeys(totals, Decimal(0))
    named: set[str] = set()
    for promise in made:
        if (amount := promise.amount) is None:
            if not any(promise.points in (None, unit == POINTS) for unit in totals):
                yield promise
            continue
        unit = next((unit for unit in amount.units if amount.value <= totals.get(unit, 0)), None)
        if unit is None:
            yield promise
            continue
        # Naming the total, or naming a figure again, gives nothing more; other figures add up.
        if promise.further and unit in named:
            spent[unit] = (spent[unit] or totals[unit]) + amount.value
        elif amount.value != totals[unit] and amount.value not in parts[unit]:
            spent[unit] += amount.value
        parts[unit].add(amount.value)
        named.add(unit)
        if spent[unit] > totals[unit]:
            yield promise


def _guarantees(
    draft: Draft, standing: Standing, unapproved: Sequence[Promise], remedies: Sequence[str]
) -> Iterator[str]:
    if not (standing.escalation_open or standing.escalated):
        return
    waiting = {money.unit for money in standing.escalated}
    for promise in unapproved:
        if promise.amount is None or not waiting or waiting.intersection(promise.amount.units):
            yield promise.quote
    if not waiting:
        yield from remedies
    nothing_decided = not (standing.approved or standing.issued or standing.remedies)
    for clause in draft.clauses:
        ends = [found.end() for found in _GUARANTEE.finditer(clause.text)]
        ends += [found.start() for found in _NO_REFUSAL.finditer(clause.text)]
        if nothing_decided:
            ends += [found.end() for found in _DECIDED.finditer(clause.text)]
        if any(map(clause.asserts, ends)):
            yield clause.quote


def _listed(grants: Sequence[Money]) -> str:
    return " and ".join(map(str, Money.totals(grants))) or "nothing"
