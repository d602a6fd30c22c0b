"""What is left over. A passage on money is listed unless terms account for it, or it changes no amount."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from adapters.contracts.credits import DENIES
from adapters.contracts.document import MAX_PASSAGE, Document
from adapters.contracts.exclusions import excludes
from adapters.contracts.fees import RENEWS, RISES
from adapters.contracts.fields import Fields
from adapters.contracts.figures import FEE, Figure, Statement
from adapters.contracts.kept import Kept
from adapters.contracts.limits import CAP
from adapters.contracts.proposal import Cited, ProposedTerms, Unread, cite
from adapters.contracts.scope import UNCLEAR, is_open_ended
from adapters.contracts.structure import Passage, Place
from adapters.contracts.vocabulary import CREDIT, UPTIME, clocks_named, subjects, words
from domain.sla.clauses import Topic

_A_FEE = words(FEE)
_OTHER_MONEY = words(
    r"\bliab|\bindemn|\binsur|\binterest\b|\blate (?:payment|fee|charge)|\boverdue|\bterminat|\bcancel|逾期"
    r"|解除|终止|责任"
)
_OF_THE_SLA = words(r"credit|\bSLA\b|service level|违约金|代金券|补偿|抵扣")
_SETS_AN_AMOUNT = words(
    r"\bpro[- ]?rat|\bproportion|\bequal to|\bequivalent|\bmultipl|\bformula|[=×]|\bfree\b|\bwaive\w* "
    r"(?:\w+ ){0,3}fee|\b(?:full|entire|whole) (?:\w+ ){0,2}(?:refund|credit|fee|month)|\bonly one\b|\bone "
    r"(?:service )?credit|\bnot (?:be )?(?:cumulative|combined|stack)|\b(?:higher|highest|greater|larger"
    r"|lesser)\b|\btotal\b|\baggregate|\bcumulative"
    r"|\bcredits? (?:\w+ ){0,6}(?:determined(?! on a)|agreed|var(?:y|ies)"
    r"|depends?)\b|按比例|免费|\b(?:set (?:out|forth)|specified|stated|listed) in (?:the "
    r"|an? )?(?:applicable )?(?:order|schedule|exhibit|annex|appendix)"
)
_CONDITION = words(
    r"\bdiscretion|\bwhichever|\bconsecutive (?:\w+ )?months|\b(?:so|as) long as|\bconditional"
    r"|\bgood standing|\b(?:paid|payments?) (?:in full|up)|\boutstanding|\barrears|\bunpaid|\boverdue "
    r"(?:invoice|amount|pay|acc)"
)
_PROVISO = words(
    r"\bprovided,? (?:that|however)|\bunless\b|\bexcept\b|\bonly (?:if|when|where|for"
    r"|to (?:\w+ )?(?:customers|plans))|\bother than|\bexcluding (?!VAT|tax)|除非|但是|\b(?:ticket|incident"
    r"|request|case)s? (?:about|concerning|relating|affecting|\w+ed (?:by|via|through|during|outside|on) "
    r"(?!the customer|customer|you))"
)
_A_FURTHER_CAP = words(rf"\b(?:and|or)\b.{{0,80}}?(?:{CAP.pattern})|\bnor\b")
_GRANTS = words(
    r"\bentitle|\beligible|\bearn|\breceive|\bowe|\bgrant|\bgive|\bget\b|\b(?:is|are) due|赔[偿付]|补偿"
    r"|\b(?:will|shall|may|we|'ll) (?:\w+ ){0,2}(?:credit|refund|compensat|reimburs|issue|provide|offer|pay)"
)
_PROCEDURE = words(
    r"(?:sole|exclusive|only) (?:\w+ ){0,3}remed|\bmust\b|\bto (?:receive|claim|request|be eligible)"
    r"|\b(?:next|future|following) (?:\w+ )?(?:invoice|bill|payment)|\bcash\b|\btransfer|申请|提出"
)
_HANDLES = r"issu|appl|pa[iy]|process|review|respon|credit"
_HANDLING = words(
    rf"\b(?:{_HANDLES}ed|expir|valid|used|appear|confirm|verif|notice|invoiced|due|allow)\w*\b[^;]{{0,90}}$"
    r"|有效期|发放"
)
_A_CLAIM = words(
    rf"^(?!.*\b(?:will|shall|are|is) (?:\w+ ){{0,2}}(?:{_HANDLES})).*"
    r"(?:\b(?:must|claim|request|notif|(?:customer|you) appl)|申请)"
)
_A_DEADLINE = words(r"\b(?:claim|request)\w*\b[^;]{0,60}(?:later than|\bby the (?:\d|end|last)|deadline)")
_A_NOTICE = words(r"[^,;]{0,25}(?:notice|in advance|ahead|before|prior| a day| a week)")
_A_MISS = words(
    r"\b(?:late|miss(?:es|ed)?|fails? to|failure to|not mee?t|falls? (?:below|short)|breach\w*|violat\w+"
    r"|downtime|outage)\b|未达|超时"
)
_AMENDS = words(
    r"\bfree\b|\bno (?:charge|cost)|(?:\bnot|n't) (?:be )?(?:charge|pay|bill)|\bwaive|\bdiscount|\bvoucher"
    r"|\bcoupon|\babate|\bexten(?:d|sion)\w* (?:\w+ ){0,3}(?:subscription|term|service|plan)|\breduc\w+ "
    r"(?:\w+ ){0,3}(?:fee|invoice|price)|免费|减免|延长"
)
_A_LENGTH = words(r"(?:\b(?:than|over|under|least|exceed\w*|lasting|for)|超过|持续|[低少小]于) ?$")
_NEW_PRICE = words(rf"{RISES.pattern}|then[- ]current (?:\w+ )?(?:rate|price|fee|list)|adjust|discount")


@dataclass(frozen=True)
class _Rest:
    """A passage, and those of its figures that no term holds."""

    statement: Statement
    terms: ProposedTerms
    is_read: bool
    sums: list[Figure]
    lengths: list[Figure]

    @property
    def passage(self) -> Passage:
        return self.statement.passage

    def topic(self) -> Topic | None:
        passage, text = self.passage, self.passage.text
        is_title = passage.level or text.endswith("?") or text.rstrip(".:") in passage.headings
        if not self.statement.figures and (is_title or (passage.cells and not passage.header)):
            return None
        if RENEWS.search(text) and not CREDIT.search(text):
            return "renewal" if self._changes_the_term() else None
        if _is_other_money(text) and not excludes(passage):
            return None
        if self._withholds():
            return "exclusion"
        if self._changes_a_credit():
            return "cap" if CAP.search(text) and not self._is_in(*self.terms.credits) else "credit"
        is_a_share = re.search("%|per ?cent", text)
        has_sum = any(each.money or (each.kind == "unclear" and not is_a_share) for each in self.sums)
        is_repriced = not self.is_read and _A_FEE.search(text) and _NEW_PRICE.search(text)
        return "fee" if has_sum or (is_repriced and not UPTIME.search(text)) else None

    def promises_a_credit(self) -> bool:
        """For something that earns none under the terms."""
        text, credited = self.passage.text, {credit.metric for credit in self.terms.credits}
        is_settled = credited and ({*subjects(text)} <= credited or _PROCEDURE.search(text))
        is_aside = self.is_read or self.passage.level or _is_other_money(text) or DENIES.search(text)
        return bool(CREDIT.search(text) and _GRANTS.search(text) and not (is_aside or is_settled))

    def _is_in(self, *terms: Cited | None) -> bool:
        return any(each and self.passage.quote in each.quote for each in terms)

    def _changes_the_term(self) -> bool:
        text = self.passage.text
        if self.sums or (_NEW_PRICE.search(text) and not self._is_in(self.terms.uplift_percent)):
            return True
        ends = re.search(r"(?i)\b(?:not|never) (?:be )?(?:automatically )?renew|不自动续", text)
        return not (self.terms.renews_every_months or ends)

    def _withholds(self) -> bool:
        passage, text = self.passage, self.passage.text
        is_other = CREDIT.search(text) or clocks_named(text) or passage.header
        minutes = (f for f in self.lengths if f.time and f.time.unit == "minute" and f.value <= 60)
        is_length = any(_A_LENGTH.search(text[: each.start]) for each in minutes)
        if is_length and not is_other and UPTIME.search(text + passage.lead_in):
            return bool(self.terms.uptime or self.terms.credits)
        if not excludes(passage) or self.sums or self._is_in(*self.terms.targets):
            return False
        is_held = self.is_read or self._is_in(*self.terms.credits, *self.terms.exclusions)
        return bool(self.lengths) or not (is_held or text.endswith(":") or CAP.search(text))

    def _changes_a_credit(self) -> bool:
        passage, text, terms = self.passage, self.passage.text, self.terms
        if not self.is_read and _A_MISS.search(text) and _AMENDS.search(text):
            return True
        if any(each.fee or each.of_service or self.statement.on_credits for each in self.sums):
            return True
        if self.sums and UPTIME.search("".join(passage.header[:1])) and re.search("(?i)<|below|less", text):
            return True  # A scale, whatever it calls its remedy.
        is_named = CREDIT.search(" ".join([text, passage.lead_in, *passage.header]))
        # The provider's time to answer a claim or pay it changes no amount.
        lengths = [f for f in self.lengths if _A_CLAIM.match(text) or not _HANDLING.search(text[: f.start])]
        if not is_named:
            is_on_credits = lengths and CREDIT.search(passage.setting)
            return bool(is_on_credits and not clocks_named(text + passage.setting))
        is_cap = self._is_in(terms.cap, *terms.other_caps)
        if is_cap or (self.is_read and self._is_in(*terms.credits)):
            has_more = bool(_PROVISO.search(text)) and not self._is_in(terms.claim_window)
            last = max((each.end for each in self.statement.figures), default=len(text))
            has_more = has_more or bool(_A_FURTHER_CAP.search(text, last))
        else:
            is_procedure = terms.credits and (text.endswith(":") or _PROCEDURE.search(text))
            is_formula = not terms.credits and re.search(r"(?i)calculated|computed|based on|计算", text)
            has_more = not (self.is_read or is_procedure) and bool(is_formula or _SETS_AN_AMOUNT.search(text))
        is_limit = CAP.search(text) and not (is_cap or (self.is_read and passage.header) or "extent" in text)
        is_deadline = _A_CLAIM.match(text) and _A_DEADLINE.search(text) and not self.is_read
        return bool(lengths or is_deadline or has_more or is_limit or _CONDITION.search(text))


def read_unread(
    document: Document, fields: Fields, said: list[Statement], terms: ProposedTerms, kept: Kept
) -> Iterator[Unread]:
    read: dict[Place, list[range]] = {}
    for passage, start, end in (part for each in kept.found for part in each.parts):
        read.setdefault(passage.place, []).append(range(start, end))
    rests = [_rest(statement, terms, read.get(statement.passage.place)) for statement in said]
    topics, earners = [rest.topic() for rest in rests], {credit.plan for credit in terms.credits}
    in_doubt = {each.place: each for each in kept.doubts}
    for place, rest in enumerate(rests):
        # Some plans get no credit, and the terms do not say which.
        plans = fields.kept_to(rest.passage, CREDIT) if earners else ()
        if plans and ({*plans} != earners or UNCLEAR in plans or is_open_ended(rest.passage.text)):
            topics[place] = "exclusion"
        if in_doubt.pop(rest.passage.place, None):
            topics[place] = topics[place] or "credit"
    for passage in in_doubt.values():
        yield Unread(topic="credit", why="No term was read from it.", **cite(passage))
    # That a credit is due at all is worth listing only if no listed passage says how much.
    sums = (one for rest, topic in zip(rests, topics, strict=True) if topic == "credit" for one in rest.sums)
    if all(one.kind == "percent" and one.is_like_uptime and not one.is_rate for one in sums):
        for place in [n for n, rest in enumerate(rests) if rest.promises_a_credit() and not topics[n]][:3]:
            topics[place] = "credit"
    listed = {rest.passage.place: (topic, rest) for rest, topic in zip(rests, topics, strict=True) if topic}
    run: list[Passage] = []
    for above, passage, below in _with_neighbours(document.passages):
        if len(passage.quote) > MAX_PASSAGE and any(p.search(passage.text) for p in (CREDIT, RENEWS, _A_FEE)):
            yield Unread(topic="credit", why="It is too long to be read.", **cite(passage))
        if passage.place not in listed:
            continue
        topic, rest = listed[passage.place]
        # The rows of a table or the items of a list are one thing to settle, with what introduces them.
        opens = above and (above.text == passage.lead_in or (above.cells and above.cells == passage.header))
        run += [above, passage] if above and opens and not run else [passage]
        goes_on = below and (below.cells or below.lead_in or below.is_heading) and below.place in listed
        if not (below and goes_on and listed[below.place][0] == topic and below.headings == passage.headings):
            why = "The terms hold only a part of it." if rest.is_read else "No term was read from it."
            yield Unread(topic=topic, why=why, **cite(document.span(run)))
            run = []


def _with_neighbours(passages: list[Passage]) -> Iterator[tuple[Passage | None, Passage, Passage | None]]:
    """Those on the same page."""
    for _, group in groupby(passages, lambda each: each.page):
        page = list(group)
        yield from zip([None, *page], page, [*page[1:], None], strict=False)


def _rest(statement: Statement, terms: ProposedTerms, spans: list[range] | None) -> _Rest:
    passage = statement.passage
    left = [each for each in statement.figures if not any(each.start in span for span in spans or ())]
    # A cell on a line of its own was read with the line above.
    is_cell = passage.is_heading and [each.start for each in left] == [0] and not left[0].is_like_uptime
    if is_cell and any(each.tiers and f"\n{passage.quote}" in each.quote for each in terms.credits):
        return _Rest(statement, terms, True, [], [])
    sums = [f for f in left if (not f.time or f.is_rate) and not _is_restated(f, statement, terms)]
    lengths = [f for f in left if f.time and not f.is_rate and not _A_NOTICE.match(passage.text, f.end)]
    lengths = [each for each in lengths if not (each.time and each.time.unit == "month" and each.value == 1)]
    return _Rest(statement, terms, spans is not None, sums, lengths)


def _is_restated(figure: Figure, statement: Statement, terms: ProposedTerms) -> bool:
    fee = terms.annual_value or terms.monthly_fee
    if (said := figure.money) and fee and not statement.on_credits:
        return fee.value.unit == said.unit and fee.value.amount in (said.amount, said.amount * 12)
    promised = [one.percent for one in (terms.uptime, *(plan.uptime for plan in terms.plans)) if one]
    return figure.kind == "percent" and not figure.fee and figure.number in promised


def _is_other_money(text: str) -> bool:
    """Such as liability, interest, or a refund on termination."""
    return bool(_OTHER_MONEY.search(text)) and not (_OF_THE_SLA.search(text) or subjects(text))
