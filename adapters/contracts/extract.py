"""The entry points: whether pages are a contract, and which terms they state."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from adapters.contracts.credits import read_credits
from adapters.contracts.document import Document
from adapters.contracts.exclusions import read_exclusions
from adapters.contracts.hours import read_business_hours, read_zones
from adapters.contracts.limits import further_caps, read_caps, read_claim_windows
from adapters.contracts.particulars import read_accounts, read_references, read_term, read_values
from adapters.contracts.proposal import Cited, Note, ProposedTerms
from adapters.contracts.quantities import currency_signs
from adapters.contracts.targets import odd_definitions, read_synonyms, read_targets, settle_targets
from adapters.contracts.terms_file import entries_of, terms_of, write_terms
from adapters.contracts.uptime import read_uptime
from adapters.contracts.vocabulary import words
from application.readers.ports import TermsFile, UnreadableFile

MAX_CHARACTERS = 1_000_000
MAX_LINES = 25_000
MAX_TARGETS = 200

C = TypeVar("C", bound=Cited)

_TITLE = words(
    r"\b(?:agreement|contract|SLA(?: polic(?:y|ies))?|service levels?"
    r"|(?:support|service) (?:terms|policy|schedule)|addendum|order form)\b|协议|合同"
)
_GREETING = words(r"(?m)^\W{0,4}(?:(?:dear|hi|hello)[ ,]|尊敬的|您好|你好)")
_CORRESPONDENCE = words(
    r"^\W{0,4}(?:subject|re|from|to|attendees|主题)[:：]"
    r"|^.{0,60}\b(?:complaint|memo(?:randum)?|minutes of|meeting|report|review|notes|opinion|notice of"
    r"|analysis)\b.{0,40}$|^.{0,30}(?:投诉|纪要|报告|意见|函)\W{0,3}$"
)
_LEGAL = [
    words(pattern)
    for pattern in (
        r"\bthis (?:\w+ ){0,3}(?:agreement|contract|SLA|schedule|addendum)\b|本(?:协议|合同)",
        r"\bshall\b|乙方应",
        r"\b(?:the|either|neither|both) part(?:y|ies)\b|双方",
        r"[\"”] means\b|是指",
        r"\bhere(?:by|in|to|under)\b|\bgoverning law|\bexclusive remedy|\beffective date|甲方",
    )
]
_SERVICE = [
    words(pattern)
    for pattern in (
        r"\brespon(?:se|d)|\breply|\backnowledg|响应",
        r"\bresol(?:ution|ve)|\brestor|解决|修复",
        r"\bseverity|\bpriority|\bP[1-4]\b|\burgent|\bcritical|级",
        r"\buptime|\bavailability|可用",
        r"\bcredits?\b|违约金|赔偿|补偿",
        r"\bservice levels?\b|\bSLA\b|服务(?:水平|等级|级别)",
    )
]


class Proposal(ProposedTerms):
    """Terms for a manager to confirm. What the contract does not clearly state is absent."""

    def terms_file(self) -> TermsFile | None:
        """The parts that can stand as terms; None without a target that can be measured."""
        return terms_of(entries_of(self))

    def as_yaml(self) -> str:
        """A terms file. Citations are comments, and so is each part that cannot stand, with the reason."""
        return write_terms(entries_of(self))


def is_contract(pages: Sequence[str]) -> bool:
    """Whether the pages set service levels, as opposed to a letter or a report that speaks of them."""
    text = "\n".join(pages)[:MAX_CHARACTERS]
    opening = [line.strip()[:200] for line in text[:3000].splitlines() if line.strip()][:6]
    headings = [line for line in opening if len(line) <= 90 and not line.endswith((".", "。"))]
    titled = next(
        (place for place, line in enumerate(opening) if line in headings and _TITLE.search(line)), None
    )
    leading = opening if titled is None else opening[: titled + 1]
    if _GREETING.search(text, 0, 1000):
        return False
    if any(_CORRESPONDENCE.search(line) for line in leading if line in headings):
        return False
    service = sum(bool(pattern.search(text)) for pattern in _SERVICE)
    legal = sum(bool(pattern.search(text)) for pattern in _LEGAL)
    return (service >= 2 and (titled is not None or legal >= 3)) or (
        service >= 1 and titled is not None and legal >= 1
    )


def propose_terms(pages: Sequence[str]) -> Proposal:
    """Raises `UnreadableFile` past the limits of size. Any other text gives a proposal, if an empty one."""
    if sum(map(len, pages)) > MAX_CHARACTERS or sum(page.count("\n") for page in pages) > MAX_LINES:
        raise UnreadableFile(
            f"the contract has over {MAX_CHARACTERS:,} characters or {MAX_LINES:,} lines; "
            "give only the part that sets the service levels"
        )
    document = Document.of(pages)
    signs = currency_signs("\n".join(pages))
    readings = read_targets(document)
    binding = dict.fromkeys(each.metric for each in readings if each.binding and each.metric != "update")
    credits, credit_notes = read_credits(document, binding, signs)
    targets, plans, notes = settle_targets(readings, {credit.metric for credit in credits})
    if len(targets) + sum(len(plan.targets) for plan in plans) > MAX_TARGETS:
        raise UnreadableFile(
            f"the contract seems to set over {MAX_TARGETS} targets; write its terms file instead"
        )
    notes += [*odd_definitions(document), *credit_notes]

    def agreed(term: str, candidates: Iterable[C], *fields: str) -> C | None:
        """The first statement of a term, unless a later one says otherwise."""
        others = iter(candidates)
        first = next(others, None)
        for other in others:
            if any(getattr(other, name) != getattr(first, name) for name in fields or ["value"]):
                message = f"No {term} is proposed: the contract gives more than one."
                notes.append(Note(message=message, page=other.page, quote=other.quote, clause=other.clause))
                return None
        return first

    first_days, last_days = read_term(document)
    starts, ends = agreed("first day", first_days), agreed("last day", last_days)
    if starts and ends and ends.value < starts.value:
        notes.append(Note(message="The term ends before it starts.", page=ends.page, quote=ends.quote))
        starts = ends = None
    proposal = Proposal(
        reference=agreed("reference", read_references(document)),
        account=next(read_accounts(document), None),
        starts=starts,
        ends=ends,
        annual_value=agreed("annual value", read_values(document, signs)),
        timezone=agreed("time zone", read_zones(document)),
        business_hours=agreed("business hours", read_business_hours(document), "hours"),
        priorities=tuple(read_synonyms(document, readings)),
        targets=tuple(targets),
        plans=tuple(plans),
        uptime=agreed("uptime", read_uptime(document), "percent"),
        credits=tuple(credits),
        cap=agreed("cap", read_caps(document, signs), "percent", "fee", "amount", "days", "period"),
        claim_window=agreed("claim window", read_claim_windows(document), "days", "business_days", "after"),
        exclusions=tuple(read_exclusions(document)),
    )
    notes += further_caps(proposal.cap) if proposal.cap else ()
    return proposal.model_copy(update={"notes": tuple(notes)})
