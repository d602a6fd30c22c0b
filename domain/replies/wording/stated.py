"""The amounts that a draft gives as its own word, and does not refuse, suppose or only repeat."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from domain.amounts.prose import Amount
from domain.replies.wording.clauses import Clause, Draft
from domain.text import Phrase

_WRAP = re.compile(r"(?<=[a-z,]) ?\r?\n(?=[a-z$€£\d])")
# These deny the complaint or the blame, and leave the payment standing.
_BESIDE_THE_POINT = Phrase(r"""
    \bwithout(?= (?:any )?(?:admi|prejudice|accepting|obligation))
    |\b(?:not|no|unable|rejected|declined?)\b(?=[^¤]{0,60}\b(?:complaint|liability|upheld) and )""")
_DENIED_BEFORE_ASIDE = Phrase(r"\b(?:not|never|unable),[^,]{1,60}, ?\Z")
_REFUSED_AFTER = Phrase(r"""
    \A[^¤]{0,60}?(?:\b(?:not|never|no longer) (?:going to )?(?:be |been )?
    (?:paid|payable|due|owed|refunded|credited|granted|awarded|offered|approved|issued)\b
    (?! (?:until|before|by))
    |\b(?:is|are|was|were|been|be) (?:refused|rejected|declined|denied|withdrawn|withheld|cancell?ed)\b
    |\bwe (?:will|shall|can|do) not (?:pay|refund|grant)(?: it)?\Z
    |(?:不予|不会|无法|不能)(?:支付|退还|赔|补偿|发放))""")


def stated_amounts(draft: Draft) -> Iterator[Amount]:
    # A line that was only wrapped does not end a "not".
    if (unwrapped := _WRAP.sub(" ", draft.original)) != draft.original:
        draft = Draft(unwrapped)
    starts = [clause.start for clause in draft.clauses]
    places = [list(clause.amounts.items()) for clause in draft.clauses]
    for bare in set(draft.figures).difference(draft.amounts):
        if (number := bisect_right(starts, bare.start) - 1) >= 0:
            places[number].append((bare.start - starts[number], bare))
    for clause, amounts in zip(draft.clauses, places, strict=True):
        plain = replace(clause, text=_BESIDE_THE_POINT.blank(clause.text))
        yield from (amount for at, amount in amounts if _stands(plain, at))


def _stands(clause: Clause, at: int) -> bool:
    if _DENIED_BEFORE_ASIDE.search(clause.before) or _REFUSED_AFTER.search(clause.tail(at + 1)):
        return False
    return clause.asserts(at)
