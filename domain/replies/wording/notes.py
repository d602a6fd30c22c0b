"""The check for notes that were meant for the drafter, not for the customer."""

from domain.replies.problems import Problem, ProblemCode, problem
from domain.text import Folded, Phrase

_REPLY = r"(?:draft|reply|response|version|template|wording|apology|rewrite|email|message)"
_OPENING = r"(?:^|(?<=[.!?] )|(?<=[(\[—])|(?<=— ))(?:[>#-]{1,3} ?)?"

_WORD_COUNT = r"""
    \bword[ -](?:count|limit|budget)\b|\bwords: ?\d
    |(?:[(\[~≈]|^|[—–] ?|\b(?:is|at|about|around|roughly|approx\.?|approximately|under|exactly|only|total:
    |length:) )
    ~?\d{1,4}[ -]words?\b(?! (?:or (?:fewer|less)|per|of|in your|a |long,))
    |\b\d{1,4} words(?: (?:total|long|in total))?[.)\]]?$
    |字数|(?:[(共约]|全文|正文|控制在)\d{1,4}个?字(?!符|母)"""
_LABEL = rf"""
    {_OPENING}(?:(?:internal|drafting|drafter'?s?|editor'?s?|reviewer'?s?|tone|style|agent) (?:note
    |comment)s?\b
    |notes? (?:to|for) (?:self|(?:the )?(?:agent|drafter|reviewer|editor|manager|approver|sender|rep|team))
    |notes? on (?:the )?(?:tone|draft|wording)|why (?:this|it) works|draft(?: v?\d)?(?: ?[:)\]—-]|$)
    |(?:tone|rationale|internal(?: only)?|(?:alternative|alternate|shorter|softer) {_REPLY}|version [ab12]) ?:
    |(?:suggested|proposed|sample|revised|draft) {_REPLY} ?(?::|$))
    |\b(?:do not send (?:this|yet|until)|(?:delete|remove) (?:this|before)[\w ]{{0,20}} sending)
    |内部备注|仅供内部|写作(?:说明|思路|要点)|起草(?:说明|人注)|草稿[:)】]|给(?:客服|起草人|审核人)的
    |(?:参考|建议)回复:"""
_HANDING_OVER = rf"""
    \b(?:here is|below is|i have (?:drafted|written)) (?:(?:a|an|the|your) )(?:[\w,-]{{1,20}} ){{0,3}}
    (?:draft(?! contract| agreement| invoice)|rewrite
    |{_REPLY}(?= ?:| (?:you can|you could|for the|to the|that \w+s)\b))
    |\bas an ai\b|\b(?:ai )?language model\b
    |\b(?:want|like) me to (?:make (?:it|this)|shorten|soften|tighten|rewrite|reword|draft)
    |\bi can (?:also )?(?:make (?:it|this) (?:shorter|warmer|firmer|more|less)|shorten|soften|reword)
    |\b(?:shorter|longer|warmer|firmer|softer|friendlier|more (?:formal|casual)) (?:version|tone|draft)
    |\bi (?:have )?(?:kept|keep|made|avoided|left out|omitted) (?:it|this|the \w+)[ ]
    (?:short|brief|warm|neutral|under|concise|friendly|vague|factual)
    |以下是[^。\n]{{0,14}}(?:草稿|模板|回复[:,]|版本:|文案)|作为(?:一个)?(?:ai|人工智能)
    |更(?:正式|简短|委婉|口语化?)的(?:版本|语气)"""
_ADVICE = rf"""
    \bswap in\b|\b(?:adjust|tweak|adapt|soften|change|match) (?:the|this|your) (?:tone|wording|sign-off
    |greeting)\b(?! (?:of|on|in) (?:your|the)\b)
    |\bfeel free to (?:tweak|adapt|edit|customi[sz]e|personali[sz]e|reword|adjust) (?:it|this|as
    |the (?:text|{_REPLY}))
    |\b(?:replace|fill in|update|swap|customi[sz]e) (?:out )?(?:the |any |all )?(?:placeholders?|bracket|\[)
    |\b(?:personali[sz]e|customi[sz]e|edit|adjust|tweak|tailor|check|verify|add|confirm)\b[^.\n]{{0,50}}
    \bbefore (?:you )?(?:send|sending|posting)(?: (?:this|it))?(?: ?[.)\]]|$)
    |\bthe customer(?:'s name| (?:feel|will feel|may push|pushes|replies|insists))|\bif the customer\b
    |\b(?:this|the) (?:draft|reply|response|version|wording|opening|sign-off
    |(?:first|last) (?:line|sentence))[ ]
    (?:\w+ly )?(?:avoids|keeps|acknowledges|stays|leads|uses|owns|opens|meets|strikes|offers|sounds
    |works because)
    |{_OPENING}(?:deliberately |intentionally )?
    (?:keeps?|kept) (?:it|the tone) (?:short|brief|warm|under|neutral)
    |\b(?:this|my) draft\b(?! (?:invoice|contract|agreement|order))|\bbefore (?:this|it) goes out[.)]
    |^(?:reviewer|approver|drafter|editor): (?:please|check|note)
    |\bi (?:have )?(?:\w+ly )?avoided (?:mentioning|saying|admitting)
    |{_OPENING}(?:avoids|acknowledges|apologi[sz]es|leads with|defuses)\b|\bsentence (?:one|two)\b
    |\b(?:acknowledges?|validates?) their\b|\bwithout (?:admitting|sounding)\b
    |发送前请?(?:删除|替换|修改|核对|确认|填)|(?:可|请)(?:根据|按)(?:实际|具体)?(?:情况|需要)(?:自行)?
    (?:调整|修改|替换)
    |请将[^。\n]{{0,12}}替换为实际|(?:这样写|这个版本|此回复|该回复|这版)[^。\n]{{0,6}}
    (?:避免|语气|可以|既|更)
    |语气(?:可|已|较|保持|要)|安抚客户|如果客户"""
# An aside is a note if it talks about the writing, or about the customer in the third person.
_CRAFT = r"""(?:\b(?:tone|wording|phrasing|draft|the brief|placeholders?|sign-off|defensive|empath\w+|concise
    |(?:this|last|first|that|opening|closing) (?:line|sentence|paragraph)
    |the (?:customer|reader|recipient)\b(?! [a-z]+ team)
    |(?:real|actual) (?:\w+ )?(?:name|date|reason|number|details|figure)s?|left out|as (?:instructed|briefed)
    |(?:add|include|insert|mention) (?:the|a|an|your) [\w ]{1,24} if you|deliberately|on purpose|your brand
    |(?:this|the above) (?:reply|response|keeps|avoids))|语气|措辞|话术|以上回复|本回复|草稿|模板|占位
    |避免了|该客户|客户情绪)"""
_ASIDE = rf"""(?:^\(|^(?:note|tip|nb|n\.b\.|notes|optional|注|备注|说明|提示|建议) ?:|^-{{3,9}}\n{{1,3}})
    (?:[^\n]|\n(?=[-•] )){{0,300}}?{_CRAFT}"""
_PREAMBLE = r"""
    \A\s{0,9}(?:(?:sure|certainly|of course|absolutely|okay|ok|got it)[!,.] |好的,|当然,)?
    (?:here is|below is|here you go|try this|you could (?:say|send|write)|这是|以下是|下面是)[^\n]{0,120}
    (?=\n[\s>"-]{0,9}(?:subject|dear|hi|hello|尊敬的|亲爱的|您好|主题))
    |^(?:option|version|variant|方案|版本) ?[12ab一二](?: ?\([^)\n]{1,20}\))?:?
    (?=\n[\s>"]{0,4}(?:dear|hi|hello|您好|尊敬))
    |\b(?:want|like|need|prefer) (?:it|this) (?:to be )?
    (?:shorter|warmer|firmer|softer|(?:more|less) (?:formal|casual|apologetic))"""
_NOTE = Phrase(f"{_WORD_COUNT}|{_LABEL}|{_HANDING_OVER}|{_ADVICE}|{_ASIDE}|{_PREAMBLE}")


def meta_commentary(draft: Folded) -> Problem | None:
    return problem(
        ProblemCode.META_COMMENTARY,
        draft.quotes(_NOTE),
        "The reply carries a note meant for the drafter",
        "Delete the note, so that only what the customer should read is left.",
    )
