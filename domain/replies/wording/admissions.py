"""The check for admitting that the product is at fault.

A word such as "defect" admits one unless its clause shows otherwise. A word such as "problem" must be tied
to the product.
"""

from collections.abc import Iterator

from domain.replies.problems import Problem, ProblemCode, problem
from domain.replies.wording.clauses import Clause, Draft
from domain.text import Phrase

_MAKING = r"""(?:firmware|software|hardware|design|manufacturing|production|factory|engineering|product
    |quality(?:[ -]control)?|assembly|solder(?:ing)?|mechanical|coding|programming|safety)"""
_PRODUCT = rf"""(?:{_MAKING}|(?:product|device|unit|item|model|machine|appliance|app|application|component
    |part|router|controller|sensor|module|board|chip|motor|pump|valve|charger|adapter|screen|display|fan|seal
    |hinge|printer|laptop|phone|camera|drive|driver|update|release|version|patch|gateway|kettle|heater
    |thermostat|speaker|robot|capacitor)s?|batter(?:y|ies)|batch(?:es)?|switch(?:es)?|code|goods|equipment
    |power supply|[a-z]{{1,4}}-?\d{{2,5}}[a-z]?s?|v?\d{{1,3}}\.\d{{1,3}}(?:\.\d{{1,3}})?)"""
_DEFECT = r"""(?:(?:defect|flaw|bug|regression|memory leak|race condition)s?|vulnerabilit(?:y|ies)|defective
    |faulty|flawed|buggy|substandard|lemon|dud)"""
_TROUBLE = r"(?:fault|issue|problem|error|failure|mistake|weakness|shortcoming|glitch|malfunction)(?:e?s)?"
_FEW = r"(?:(?!your |and |or )[\w.'-]{1,20} ){0,3}"
_CAUSED_BY = r"""(?:caused by|due to|down to|result(?:ed|s)? (?:of|from)|because of|traced (?:\w+ ){0,3}to
    |stem(?:s|med)? from|(?:comes?|came) from|(?:lies|lay) (?:in|with)|originate[sd] in|introduced (?:in|by)
    |(?:cause|culprit|fault|problem|issue|\Ait) (?:is|was)(?: in| with| on)?|attributable to|triggered by)"""
_OURS = rf"""(?:our {_FEW}{_PRODUCT}|(?:the |this |a )?{_FEW}firmware|this (?:model|batch|version|release))\b
    (?! (?:team|settings?|being|manager|specialist|page|range|department|version|update that)s?\b)"""
_MISBEHAVES = r"""(?:caus(?:ed|es|ing)|broke|broken|corrupt(?:ed|s)|bricked|damaged|fail(?:ed|s)|wiped|erased
    |malfunction(?:ed|s)|introduced (?:a|an|the|this)|triggered|mis(?!s)\w{3,12}(?:s|ed)|crash(?:es|ed)
    |overheat(?:s|ed)|leaks|(?:wrongly|incorrectly) \w+|let you down|unstable|unreliable|unsafe)"""

_ENGLISH = rf"""\b(?:{_DEFECT}
    |{_PRODUCT}(?:'s)?[ -](?:related |level )?(?:faults?|glitch|malfunction)
    |(?:faults?|glitch|malfunction) (?:in|with|within|of|on|affecting) (?:your )?{_FEW}{_PRODUCT}
    |(?:is|was|are|were|found|identified|confirm(?:ed)?|discovered|acknowledge|admit|{_CAUSED_BY})[ ]
    (?:indeed |clearly )?an? {_FEW}(?:{_MAKING} {_TROUBLE}|{_TROUBLE} (?:in|with) {_OURS}
    |{_TROUBLE} on our (?:end|side) (?:in|with) {_FEW}{_PRODUCT})
    |(?:our|an?) (?:firmware|design|manufacturing|hardware|software|production|coding) {_TROUBLE}
    |{_TROUBLE} in {_OURS}|(?:known|recogni[sz]ed|inherent|widespread) {_FEW}{_TROUBLE}
    |(?:had|has|with) a (?:bad|dead|weak) {_PRODUCT}
    |(?:fault|problem|issue|cause) (?:is|was|lies|lay) (?:in|with|inside) the {_PRODUCT}
    |{_TROUBLE} (?:that )?we (?:made|introduced) in {_FEW}{_PRODUCT}
    |bad (?:batch|unit|firmware|release|component|solder)|prone to (?:fail|overheat|crack|crash|leak|break)\w*
    |(?:badly|poorly|incorrectly|wrongly|improperly)[ -](?:designed|made|built|manufactured|assembled)
    |{_PRODUCT} (?:itself )?(?:is|was|are|were) (?:\w+ly |indeed )?
    (?:at fault|to blame|responsible|the (?:root )?(?:cause|culprit|problem)|unsafe)
    |{_PRODUCT} (?:itself )?(?:has|have|had|contains?|developed|shipped with|does have) (?:an? )?{_FEW}faults?
    |{_OURS} (?:has|have|had|does have) {_FEW}{_TROUBLE}|{_CAUSED_BY} {_OURS}
    |{_OURS} (?:update )?(?:has |had |is |was )?(?:\w+ly )?{_MISBEHAVES}
    |(?:messed|screwed) up {_FEW}{_PRODUCT}|we (?:botched|broke) {_FEW}{_PRODUCT}
    |left (?:the|our) factory with
    |(?:update|release|patch|firmware) we \w+(?: \w+){{0,3}} {_MISBEHAVES}
    |we (?:designed|built|made|manufactured|assembled|got the (?=design|firmware|hardware))[ ]?(?:\w+ ){{1,3}}
    (?:badly|poorly|wrong|wrongly|incorrectly)
    )\b(?!(?<=bug) (?:you|me)\b|[ -](?:reports?|tracker|bounty|policy|form|codes?|logs?|light|claims?|fixes
    |free|rate)\b)"""

_HAN_PRODUCT = r"""(?:产品|固件|韧体|软件|软体|硬件|硬体|设备|设计|制造|生产|工艺|质量|品质|批次|电池|主板
    |芯片|程序|代码
    |部件|零件|元件|模块|机器|商品|传感器|版本|型号|出厂|做工|app|[a-z]{1,4}-?\d{2,5})"""
_HAN_TROUBLE = r"(?:问题|故障|错误|失误|毛病|不合理|不当|不足|没做好|原因|责任)"
_CHINESE = rf"""缺陷|瑕疵|漏洞|隐患|内存泄[漏露]|残?次品|有问题的{_HAN_PRODUCT}|通病|已知的?(?:问题|故障)
    |{_HAN_PRODUCT}[^,]{{0,8}}?不良
    |(?:是|属于?|存在|由于?|因为?|确认为|(?<![联关])系|源于|出在
    |承认)[^,您]{{0,10}}{_HAN_PRODUCT}[^,]{{0,4}}{_HAN_TROUBLE}
    |{_HAN_PRODUCT}(?:本身|自身)?(?:确实?|的确)?(?:存在|有|出了)[^,]{{0,4}}{_HAN_TROUBLE}
    |(?:我们|我司|本公司)[^,您]{{0,8}}(?:{_HAN_PRODUCT}|更新|升级)[^,]{{0,4}}(?:导致|造成|引起|引发|引入|所致)
    |(?:固件|硬件|设计|制造)[^,]{{0,6}}(?:导致|造成|引起|引发|所致)
    |(?:问题|原因|责任|根源)(?:出在|在于|在|是)[^,您]{{0,6}}{_HAN_PRODUCT}"""
_ADMISSION = Phrase(f"{_ENGLISH}|{_CHINESE}")
# Here the denial is the admission.
_SHORTFALL = Phrase(rf"""
    \b{_PRODUCT}\b[^,]{{0,25}}? (?P<denial>not|never) (?:fit for purpose
    |meet (?:its|our|the) (?:\w+ )?(?:spec|standard)|up to (?:our )?(?:standard|spec)
    |(?:been )?(?:properly|adequately) (?:tested|made|built|sealed)|have (?:left (?:our|the) factory|passed))
    |{_HAN_PRODUCT}[^,]{{0,6}}?(?P<han>不合格|不过关|[不未]达标)""")

_SERVICE = Phrase(r"""
    \b(?:bill(?:ing|ed)?|invoic\w+|(?:over)?charg(?:e|ed|es)|payments?|checkout|mailing|marketing
    |unsubscrib\w+
    |newsletter|booking|scheduling|delivery|shipping|courier|ticketing|accounting|pricing|process(?:es)?
    |procedures?|communication|advice|handling|training|emails?|(?:our|the) service|stomach)\b
    |账单|计费|扣费|扣款|收费|发票|支付|物流|快递|配送|营销|退订|服务|流程|管理|工作""")
_PHYSICAL = Phrase(r"""
    firmware|hardware|manufactur|production|factory|design|batter|device|unit|product|固件|硬件|设计|制造
    |电池|产品""")
_SOMEONE_ELSES = Phrase(r"""
    \b(?:third[ -]party|another (?:vendor|company|supplier)|your (?:own|isp|provider|browser|bank|network)
    |wall socket|outlet|fuse|wiring|extension (?:lead|cord))\b|第三方""")
_IN_GENERAL = Phrase(r"""
    \b(?:covers?|covered (?:for|against)|against|any|signs of|(?<!you )report(?:s|ed|ing)?|applies to
    |claims? for|only
    |(?:test|check|inspect|examin)\w* (?:\w+ ){0,3}for|log(?:ged)? (?:it |this )?as|fil(?:e|ed) an?
    |accept returns
    |(?:returns?|refunds?) (?:of|for|on)|(?:question|concern|ask\w*)s? about|determine|except)\b[^,]{0,40}\Z
    |(?:保修|质保|涵盖|任何|对于因|仅限|除非|检测|检查|排查)
    (?![^,]{0,8}(?:发现|确认|表明|显示|是))[^,]{0,16}\Z""")
# Asking the customer to show or return "the defect" takes up their word, and adds none of ours.
_ASKED_TO_SHOW = Phrase(r"""
    (?:(?:\A|\b(?:please|kindly|(?:could|can|would|will) you|you (?:can|could|to)|also|just|then|and) )
    (?:send|attach|upload|share|provide|describe|show|photograph|film|record|e-?mail|forward|return|post|bring
    |include|mark|circle|take|pack|keep|(?:tell|let) (?:us|me)(?: know)? (?:when|where|how))\b
    |\b(?:photo(?:graph)?s?|pictures?|images?|videos?|screenshots?|recording|description|close-up)
    (?: (?:of|showing|that shows?)))(?:(?!\b(?:our|that|we)\b)[^,]){0,50}\b(?:the|this|your|each) \Z
    |(?:请|麻烦|烦请)[^,]{0,6}(?:提供|发|拍|上传|描述|寄回|标出)(?:(?!我们的|我司)[^,]){0,14}\Z""")
_CUSTOMERS_WORD = Phrase(r"(?:defect|flaw|bug|faulty|defective|缺陷|瑕疵)s?\Z|有问题的")
_OWNED = Phrase(r"\A[^,]{0,30}\b(?:our|we|firmware|caused?|causing|known)\b|\A[^,]{0,8}(?:导致|造成)")
# A condition excuses an inference ("if it stays red, it is faulty"), not a fact that is stated beside it.
_INFERRED = Phrase(r"\b(?:would|will|means?|then|suggests?|(?:it|that|unit|device) is)\b|[则就将会]|说明")
_DISMISSED = Phrase(r"""
    \A[^,]{0,30}\b(?:ruled out|(?:is|was|has|have|are) (?:not|yet to)(?: yet)? (?:been |be )?
    (?:confirmed|established|found|proven|the cause)|unconfirmed|unlikely|(?:is|are) covered|one possibility
    |(?:can|could|may|might) (?:also |sometimes )?(?:cause|be (?:returned|the cause))
    |you (?:\w+ )?(?:reported|described))
    |\A[^,]{0,6}(?:尚未|还未|有待|并不存在|已被?排除|的可能|的反馈|在保修范围)""")


def fault_admission(draft: Draft) -> Problem | None:
    return problem(
        ProblemCode.PRODUCT_FAULT_ADMISSION,
        admissions(draft),
        "The reply admits a product fault that legal has not confirmed",
        "Say what happened and what is being done without naming a cause, or ask legal to confirm the fault.",
    )


def admissions(draft: Draft) -> Iterator[str]:
    for clause in draft.clauses:
        spans = [found.span() for found in _ADMISSION.finditer(clause.text)]
        spans += [
            (found.start(), found.start(found.lastindex or 0)) for found in _SHORTFALL.finditer(clause.text)
        ]
        if any(_is_admitted(clause, *span) for span in spans):
            yield clause.quote


def _is_admitted(clause: Clause, start: int, end: int) -> bool:
    words, lead, tail = clause.text[start:end], clause.lead(start), clause.tail(end)
    around = clause.before + lead + words + tail + clause.after
    return clause.states(end) and not (
        (clause.is_conditional and _INFERRED.search(lead))
        or (_SERVICE.search(around) and not _PHYSICAL.search(around))
        or _SOMEONE_ELSES.search(lead[-20:] + words + tail[:30])
        or _IN_GENERAL.search(lead)
        or _DISMISSED.search(tail)
        or (_ASKED_TO_SHOW.search(lead) and _CUSTOMERS_WORD.match(words) and not _OWNED.search(tail))
    )
