"""Reads promises of remedies other than money, such as a replacement."""

from collections.abc import Iterator

from domain.replies.benefits import Benefit
from domain.replies.clauses import Draft
from domain.replies.promises import Promise
from domain.text import Phrase

_GIVE = r"""\b(?:(?:i|we|will|am|are|have|to)(?: \w{2,12}){0,2} (?:send|sending|sent|ship|shipping|shipped
    |give
    |giving|offer|provide|arrange|arranged|arranging|approved|dispatch|dispatched|add|added|ordered)
    |you will (?:\w+ )?(?:get|receive|have)|please accept)\b(?:(?!request|about|update|for a)[^,]){0,30}?"""
_WILL = r"(?<!\byou )\b(?:will|shall|can|going to|happy to|glad to|have|are|am)(?: \w+ly| also| now| be)?"
_COMING = r"""[^,]{0,30}?[ ]
    (?:is on (?:its|the) way|(?:will|has|is)(?: be| been)? (?:sent|ship|arriv|approved|dispatch|with you))"""
_HAN_WILL = r"(?:将|会|可以|已|为您|给您|马上|立即)(?:(?!申请|请求|要求|提交)[^,]){0,10}?"
_NEW_ONE = r"(?:replacement|(?:brand[ -])?new (?:unit|device|one|machine|product|item|router))\b(?! request)"
_FREE_TIME = r"(?:free (?:month|year)s?|(?:month|year)s? (?:of \w+ )?(?:for )?free)"

_PROMISED = {
    Benefit.REPLACEMENT: Phrase(rf"""{_GIVE}{_NEW_ONE}|\b{_NEW_ONE}{_COMING}
        |{_WILL} (?:replac(?:e|ed|ing)|swap|exchange)\b
        (?: (?:it|them|your|both|all|the (?:\w+ )?(?:unit|device|item|product)s?|free|at no)\b|\Z)
        |{_HAN_WILL}(?:换货|换新|免费更换|更换(?:一台|全?新|设备|产品)
        |(?:补发|寄送?出?)一?[台个件](?:全?新)?)"""),
    Benefit.REPAIR: Phrase(
        rf"{_GIVE}free repair|{_WILL} repair(?:ed)?\b[^,]{{0,30}}(?:free|no c)|{_HAN_WILL}免费维?修"
    ),
    Benefit.UPGRADE: Phrase(
        rf"{_GIVE}free upgrade|{_WILL} upgraded?\b[^,]{{0,40}}(?:free|no c)|{_HAN_WILL}免费升级"
    ),
    Benefit.WARRANTY: Phrase(rf"""{_GIVE}(?:extended warranty|warranty extension)
    |{_WILL} extend(?:ed|ing)? your warranty
        |{_HAN_WILL}(?:延长[^,]{{0,6}}(?:保修|质保)|延保)"""),
    Benefit.FREE_SERVICE: Phrase(rf"""{_GIVE}{_FREE_TIME}|\b(?:month|year)s? (?:is|are|will be) (?:free|on us)
        |{_HAN_WILL}(?:赠送|免费)[^,]{{0,4}}(?:个月|年)"""),
}
_ONLY_ASKED = Phrase(r"\b(?:ask(?:ed|ing)?|request(?:ed|ing)?|decide|recommend(?:ed)?)\b|申请")


def promised_remedies(draft: Draft) -> Iterator[Promise]:
    for clause in draft.clauses:
        for remedy, phrase in _PROMISED.items():
            found = phrase.search(clause.text)
            if found and clause.asserts(found.end()) and not _ONLY_ASKED.search(clause.lead(found.end())):
                yield Promise(clause.quote, remedy)
