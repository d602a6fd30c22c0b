"""The check for admitting that the product is at fault."""

from collections.abc import Iterator

from domain.replies.clauses import Clause, Draft
from domain.replies.problems import Problem, ProblemCode, problem
from domain.replies.text import Phrase

_MAKING = r"""(?:firmware|software|hardware|design|manufacturing|production|factory|engineering|product
    |quality(?:[ -]control)?|assembly|build|coding)"""
_PRODUCT = rf"""(?:{_MAKING}|(?:product|device|unit|item|model|machine|appliance|app|application|component
    |part
    |router|controller|sensor|module|board|chip|motor|pump|valve|cable|charger|adapter|screen|display|fan|seal
    |hinge|printer|laptop|phone|camera|drive|driver|update|release|version|patch|server|gateway|panel|kettle
    |heater|thermostat|speaker|platform|robot|capacitor)s?|batter(?:y|ies)|batch(?:es)?|switch(?:es)?|code
    |goods|equipment|power supply|[a-z]{{1,4}}-?\d{{2,5}}[a-z]?s?|v?\d{{1,3}}\.\d{{1,3}}(?:\.\d{{1,3}})?)"""
_DEFECT = r"(?:defect|flaw|bug|glitch|malfunction|regression|vulnerability|memory leak|race condition)s?"
_TROUBLE = r"(?:fault|issue|problem|error|failure|mistake|weakness|shortcoming)s?"
_DEFECTIVE = r"""(?:defective|faulty|flawed|buggy|substandard|unsafe
    |(?:badly|poorly|incorrectly|wrongly|improperly)[ -](?:designed|made|built|manufactured|assembled))"""
_FEW = r"(?:(?!your |and |or )[\w.'-]{1,20} ){0,3}"
_CAUSED_BY = r"""(?:caused by|due to|down to|result(?:ed|s)? (?:of|from)|because of|traced (?:\w+ ){0,3}to
    |stem(?:s|med)? from|(?:comes?|came) from|(?:lies|lay) (?:in|with)|originate[sd] in|introduced (?:in|by)
    |(?:cause|culprit|fault|problem|issue) (?:is|was)(?: in| with)?|attributable to|triggered by)"""
_OURS = rf"(?:our {_FEW}{_PRODUCT}|(?:the |this |a )?{_FEW}firmware)\b(?! (?:team|settings?|being|not|you)\b)"

_ENGLISH = rf"""\b(?:
    {_PRODUCT}(?:'s)?[ -](?:related |level )?(?:{_DEFECT}|faults?)
    |(?:{_DEFECT}|faults?) (?:in|with|within|of|on|affecting) (?:your )?{_FEW}{_PRODUCT}
    |(?:is|was|are|were|found|identified|confirmed|discovered|{_CAUSED_BY}) (?:indeed |clearly )?(?:an? )
    {_FEW}(?:{_MAKING} {_TROUBLE}|{_TROUBLE} (?:in|with) {_OURS}|(?:bad|broken) {_FEW}{_PRODUCT})
    |(?:our|an?) (?:firmware|design|manufacturing|hardware|software) {_TROUBLE}
    |{_TROUBLE} in {_OURS}
    |(?:known|confirmed|recogni[sz]ed|acknowledged|inherent|widespread) {_FEW}(?:{_DEFECT}|{_TROUBLE})
    |(?:is|was|are|were|be|proved?) (?:\w+ly |indeed |in fact |simply )?{_DEFECTIVE}
    |{_DEFECTIVE} {_FEW}{_PRODUCT}|(?:sold|shipped|sent) (?:you )?(?:an? )?(?:{_DEFECTIVE}|bad|dud)
    |{_PRODUCT} (?:itself )?(?:is|was|are|were) (?:\w+ly |indeed )?
    (?:at fault|to blame|responsible|the (?:root )?(?:cause|culprit|problem)|not fit for purpose)
    |{_PRODUCT} (?:itself )?(?:has|have|had|contains?|contained|suffers? from|shipped with
    |does have) (?:an? )?
    {_FEW}(?:{_DEFECT}|faults?)
    |{_OURS} (?:has|had|does have) an? {_FEW}{_TROUBLE}
    |{_CAUSED_BY} {_OURS}
    |{_OURS} (?:update )?(?:has |had |is |was )?(?:\w+ly )?
    (?:caus(?:ed|es|ing)|broke|broken|corrupt(?:ed|s)|bricked|damaged|failed|malfunctioned|introduced
    |triggered)
    |(?:is|was|found|identified|confirm(?:ed)?|reproduced|discovered|fix(?:ed|es|ing)?|patch(?:ed)?|admit|hit
    |acknowledge|introduced|{_CAUSED_BY}) {_FEW}{_DEFECT}
    |(?:our|this) {_DEFECT}|{_DEFECT} (?:on our (?:side|end|part)|(?:has been |is |was )confirmed|caused)
    |we (?:designed|built|made|manufactured|assembled) (?:\w+ ){{1,3}}
    (?:badly|poorly|wrong|wrongly|incorrectly)
    )\b(?! (?:reports?|tracker|bounty|policy|form|codes?|logs?|light|claims?|fixes)\b)"""

_HAN_PRODUCT = r"""(?:产品|固件|韧体|软件|软体|硬件|硬体|设备|设计|制造|生产|工艺|质量|品质|批次|电池|主板
    |芯片|程序|代码
    |部件|零件|元件|模块|机器|商品|传感器|版本|型号|出厂|做工|app|[a-z]{1,4}-?\d{2,5})"""
_HAN_DEFECT = r"(?:缺陷|瑕疵|漏洞|bug|隐患)"
_CHINESE = rf"""
    {_HAN_PRODUCT}[^,]{{0,8}}?(?:{_HAN_DEFECT}|不合格|不良|不过关)
    |(?:存在|确有|确实有|已知的?|属于|确认是|是一?个|有)[^,]{{0,4}}{_HAN_DEFECT}|已知的?(?:问题|故障)
    |(?:是|属于?|存在|由于?|因为?|确认为|系|源于|出在|承认)[^,您]{{0,10}}{_HAN_PRODUCT}[^,]{{0,4}}
    (?:问题|故障|错误|失误)
    |{_HAN_PRODUCT}(?:本身|自身)?(?:确实|的确)?(?:存在|有|出了)[^,]{{0,4}}(?:问题|故障|错误|毛病)
    |(?:我们|我司|本公司|固件)[^,您]{{0,8}}(?:{_HAN_PRODUCT}|更新|升级)[^,]{{0,4}}(?:导致|造成|引起|引发)
    |固件[^,]{{0,4}}(?:导致|造成|引起|引发)|(?:问题|原因|责任|根源)
    (?:出在|在于|在|是)[^,您]{{0,6}}{_HAN_PRODUCT}|残?次品"""
_ADMISSION = Phrase(f"{_ENGLISH}|{_CHINESE}")

_SERVICE = Phrase(r"""
    \b(?:bill(?:ing|ed)?|invoic\w+|(?:over)?charg(?:e|ed|es)|payments?|checkout|mailing|marketing
    |unsubscrib\w+
    |newsletter|booking|scheduling|delivery|shipping|courier|ticketing|accounting|pricing|refund process)\b
    |账单|计费|扣费|扣款|收费|发票|支付|物流|快递|配送|营销|退订|服务(?:质量|态度)""")
_PHYSICAL = Phrase(
    r"firmware|hardware|manufactur|design|batter|device|unit|product|固件|硬件|设计|制造|电池|产品"
)
_SOMEONE_ELSES = Phrase(r"""
    \b(?:third[ -]party|another (?:vendor|company|supplier)
    |your (?:own|isp|provider|browser|bank|network))\b|第三方""")
_GENERAL_TERMS = Phrase(r"""
    \b(?:covers?|covered (?:for|against)|against|any|for signs of|to report|report an?|applies to
    |claims? for)\b
    [^,]{0,40}\Z|(?:保修|质保|涵盖|任何|对于因)[^,]{0,16}\Z""")
_DISMISSED = Phrase(r"""
    \A[^,]{0,30}\b(?:ruled out|(?:is|was|has|have|are) (?:not|yet to)(?: yet)? (?:been |be )?
    (?:confirmed|established|found|proven|the cause)|unconfirmed|unlikely|(?:is|are) covered|one possibility)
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
        if any(_is_admitted(clause, *found.span()) for found in _ADMISSION.finditer(clause.text)):
            yield clause.quote


def _is_admitted(clause: Clause, start: int, end: int) -> bool:
    words, lead, tail = clause.text[start:end], clause.lead(start), clause.tail(end)
    around = lead + words + tail
    # The phrase's own "not", as in "not fit for purpose", denies nothing.
    stance_end = start if words.endswith("purpose") else end
    return (
        clause.asserts(stance_end)
        and not (_SERVICE.search(around) and not _PHYSICAL.search(around))
        and not _SOMEONE_ELSES.search(words + tail[:30])
        and not _SOMEONE_ELSES.search(lead[-20:])
        and not _GENERAL_TERMS.search(lead)
        and not _DISMISSED.search(tail)
    )
