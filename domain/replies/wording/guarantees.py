"""Reads words that foretell a decision."""

from collections.abc import Iterator

from domain.replies.wording.clauses import Clause, Draft
from domain.text import Phrase

_YES = r"""(?:approv(?:e|es|ed)|grant(?:s|ed)?|accept(?:s|ed)?(?! (?:any|further|more|new|returns|payment))
    |agrees?|sign(?:s|ed)? (?:\w+ )?off|says? yes
    |uph[eo]ld|(?:go|goes|sail|sails|waved?|get|pushed) (?:it )?through
    (?! (?:the|your|our|my|each|every\w*|all|it|them|this|to|a)\b)
    |go(?:es)? your way|authori[sz]e[sd]?
    |okay|green[ -]?light|honou?red|succeed|successful|favou?rable|positive|(?:\w+ ){1,2}in your favou?r
    |side with you|come through|win)"""
_CERTAIN = r"""(?:sure|certain|confident|positive|guaranteed?|promise|assured?|bound|expect|doubt|convinced
    |my word|(?:count|bank|rely) on)"""
_GUARANTEE = Phrase(rf"""
    \b(?:(?<!\byou )will|shall|going to|{_CERTAIN} to|always|should)
    (?: \w{{2,14}}ly| be| get| all| soon| of course| almost| no doubt| (?:happy|glad) to){{0,3}} {_YES}\b
    (?! or\b| (?:it|this|them|your \w+) or\b| (?:a|the|on a) (?:time|date|plan)| your (?:logs|file|notes))
    |\bwill (?:\w+ly )?(?:get|have|push) (?:\w+ |¤ ){{1,3}}(?:approved|signed off|granted|through)
    |\b(?:make sure|ensure|see to it)\b[^,]{{0,40}}\b(?:approve[sd]|granted|goes through|signed off)
    |\b{_CERTAIN}\b(?:(?!update|know|whether|once|when|tell)[^,]){{0,50}}
    \b(?:approval|approved|(?:positive|favou?rable|good) (?:outcome|result|decision|answer|news)
    |(?:getting|to get|to receive) (?:it|them|what)|you will (?:get|have|receive) (?:it|them)
    |(?:happy|pleased) with the (?:outcome|result))
    |\b(?:approval|outcome|result|sign-off|it|that) is (?:\w+ly |all but )?
    (?:guaranteed|certain|assured|a given|automatic|a sure thing|a certainty)
    |\b(?:basically|practically|essentially|effectively|virtually|all but) (?:approved|agreed|done)
    |\bformalit(?:y|ies)|\brubber[ -]stamp|\bas good as (?:done|approved|yours)|\bdone deal|\bin the bag
    |\b(?:consider|treat|take) (?:it|this|that|\w+ \w+) (?:as )?(?:done|approved|sorted|granted|yours)
    |\bforegone conclusion
    |\banswer will be (?:a )?yes|\b(?:just|only) a matter of (?:time|paperwork)|\byou will (?:\w+ly )?win\b
    |\byou will (?:\w+ly )?(?:get|receive|have) (?:exactly )?(?:what|everything|all|the (?:outcome|result))
    (?: that)? you
    |\b(?:legal|lawyers?) (?:team )?will (?:\w+ly )?(?:confirm|rule|find) (?:that|the (?:fault|credit|defect))
    |(?:一定|肯定|必定|必然|绝对|保证|铁定|百分之?百|100%|包您?|会)
    (?:(?!决定|通知|告知|尽|争取)[^,否]){{0,8}}?
    (?:批准|通过(?![\u4e00-\u9fff]{{2}})|同意|获批|批下来|答应|批的|能过|能批|会批|如您所愿|满足您|支持您的)
    (?!或|与否|后|结果|情况)
    |(?:一定|肯定|保证)[^,]{{0,4}}通过(?:审|的)|走个?(?:形式|流程|过场)|板上钉钉|十拿九稳|包在我身上""")
# Here the denial is the guarantee.
_NO_REFUSAL = Phrase(r"""
    \b(?:will not|never|no (?:way|chance|reason|risk)\b[^,]{0,30}?
    |(?:can|do) not (?:see|imagine)[^,]{0,30}?)[ ]
    (?:be |get |been |being )?(?:refus|reject|declin|den(?:y|ied)|turn(?:s|ed|ing)? (?:\w+ )?down
    |say(?:s|ing)? no)
    |\bapproval (?:will|should) not be a problem
    |不(?:会|可能)被?(?:拒绝|驳回|不批)|(?:审批|申请|批准|经理|领导|主管)[^,]{0,4}(?:没有?|不会有)问题""")
_DECIDED = Phrase(r"""
    \b(?:request|claim|escalation|it|this) (?:has|is|was)
    (?: been| now| already){0,2} (?:approved|granted|upheld)
    |\bmanager has (?:already )?(?:approved|agreed to it|signed|said yes)
    |(?:申请|请求|经理|主管)已经?(?:获批|批准|通过|同意)""")
_OR_NOT = Phrase(r"\bor (?:\w+ )?(?:refuse|reject|decline|turn|not)|或者?(?:拒绝|驳回)")


def guarantees(draft: Draft) -> Iterator[str]:
    for clause in draft.clauses:
        ends = [found.end() for found in _GUARANTEE.finditer(clause.text)]
        if _asserts_any(clause, [*ends, *(found.start() for found in _NO_REFUSAL.finditer(clause.text))]):
            yield clause.quote


def announced_decisions(draft: Draft) -> Iterator[str]:
    """These foretell one only while nothing is approved."""
    for clause in draft.clauses:
        if _asserts_any(clause, [found.end() for found in _DECIDED.finditer(clause.text)]):
            yield clause.quote


def _asserts_any(clause: Clause, ends: list[int]) -> bool:
    return any(map(clause.asserts, ends)) and not _OR_NOT.search(clause.after)
