"""The check for discounts offered where everyone can read them."""

from domain.replies.problems import Problem, ProblemCode, problem
from domain.replies.wording.clauses import Clause, Draft
from domain.text import Phrase

_DISCOUNT = Phrase(r"""
    (?:%|\bper ?cent|¤|\bhalf|\ba third|\bmoney) off\b|\bhalf[ -]price|\b(?:two|2)[ -]for[ -](?:one|1)\b
    |\b(?:coupons?|vouchers?|discounts?|discounted|gift (?:cards?|certificates?)|store credit|freebie|bogo)\b
    |\b(?:promo|promotional|promotion|offer) code|\b(?:use|enter|quote|with|mention) (?:the )?code (?!of\b)\w
    |\b(?:save|knock|take) (?:you )?(?:¤|\d{1,3} ?%)|\bbuy one\b|\b(?:reduced|special) (?:price|rate)
    |\b(?:a|an|your|you|for|enjoy|get|some|with|one|two|three|of) (?:free|complimentary)\b(?! to\b|-)
    |\bon the house\b|\b(?:is|are|be|meal|dinner|lunch|drinks?|dessert|coffee|round|night|month) on (?:us
    |me)\b
    (?<!one is on us)(?<!that is on us)(?<!this is on us)(?<!it is on us)(?<!fault is on us)
    (?<!mistake is on us)
    |\b(?:next|first|your) \w+ (?:is|are|will be) (?:free|complimentary)\b|\bas (?:our|my) guests?\b
    |\b(?:get|have|enjoy) (?:a|an|one|your) (?:\w+ ){1,2}free\b(?!-)|\bfor free\b
    |\b(?:something|a bit|a little) off\b|\btreat you to\b|\bcomp(?:ed)? (?:you|your)\b
    |\b[a-z]{3,12}\d{1,3} (?:at (?:the )?(?:checkout|till)|when you (?:book|order))
    |\bfree of charge\b|\bour treat\b|\bat no (?:cost|charge)\b
    |¤ (?:credit|towards?)\b|\bcredit (?:towards?|for your next)
    |[优代抵折][惠金扣用]券|优惠(?:码|价)?|折扣|[\d一二三四五六七八九]折|打折|半价|免单|立减|满[\d¤]{1,6}减
    |买一送一|礼品卡
    |红包|免费(?:赠?送|提供|享|体验|品尝|用餐|入住|升级)|赠送|送您一[份张杯]
""")
# The reviewer's own coupon, and what went wrong with it.
_THEIRS = Phrase(r"""
    \b(?:sorry|apologi\w+)\b(?: that| about| for)? (?:your|the)\b|\b(?:fixed|corrected|honou?r|retrained)\b
    |\b(?:did|was|were|would|had) not\b|\b(?:failed|expired|refused|rejected|declined|missing)\b
    |\byou (?:have|had) a free\b|无法使用|不能使用|未能|未生效|失效|过期|修复""")


def coupons(draft: Draft) -> tuple[str, ...]:
    return tuple(clause.quote for clause in draft.clauses if _offers_discount(clause))


def public_coupon(offers: tuple[str, ...]) -> Problem | None:
    return problem(
        ProblemCode.PUBLIC_COUPON,
        offers,
        "The reply offers a discount in public",
        "Take the offer out and invite the customer to write privately.",
    )


def _offers_discount(clause: Clause) -> bool:
    # A condition does not help here: every reader can meet it.
    ends = (found.end() for found in _DISCOUNT.finditer(clause.text))
    return any(not clause.denies(end) for end in ends) and not _THEIRS.search(clause.text)
