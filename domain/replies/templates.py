"""A starting text for each kind of reply, in English and Chinese."""

import re
from collections.abc import Mapping, Sequence

from domain.cases.compensations import Award, Basis
from domain.refusals import InvalidInput
from domain.replies.kinds import ReplyKind

LANGUAGES = ("en", "zh")

_SLOT = re.compile(r"\{(\w+)\}")


_GRANTS = {
    Basis.SLA_CREDIT: ("service credit", "服务补偿"),
    Basis.GOODWILL: ("goodwill credit", "善意补偿"),
    Basis.REFUND: ("refund", "退款"),
}


def _letter(english: str, chinese: str) -> dict[str, str]:
    return {
        "en": "Hello {customer},\n\n" + english + "\n\n{agent}",
        "zh": "{customer}，您好：\n\n" + chinese + "\n\n{agent}",
    }


_TEMPLATES: Mapping[ReplyKind, Mapping[str, str]] = {
    ReplyKind.REFUND_GRANTED: _letter(
        "Your refund of {amount} is approved, and I am sorry that you had to ask. It will reach your "
        "original payment method within {arrival}. There is nothing more for you to do.",
        "您的{amount}退款已获批准，将在{arrival}内原路退回。您无需办理任何手续。给您添麻烦了，十分抱歉。",
    ),
    ReplyKind.REFUSAL: _letter(
        "We cannot agree to your request for {request}, because {reason}. I know that you hoped for another "
        "answer.\n\nHere is what we can do: {alternative}. Reply to this message and I will set it up.",
        "我们无法同意您的{request}申请，原因是{reason}。\n\n我们可以做的是：{alternative}。"
        "如您愿意，回复即可，我来安排。",
    ),
    ReplyKind.PUBLIC_REVIEW: {
        "en": "Thank you for telling us about {experience}. You had every reason to expect better, and we "
        "are sorry. Since your review, we have {step_taken}. If you would like to talk it over privately, "
        "you can reach us at {contact}.",
        "zh": "感谢您告诉我们{experience}的情况，让您失望了，非常抱歉。我们已{step_taken}。"
        "如您愿意私下沟通，欢迎联系{contact}。",
    },
    ReplyKind.TROUBLESHOOTING: _letter(
        "Thank you for the clear description. This step often helps: {fix}. You should then see "
        "{expected_result}.\n\nIf nothing changes, reply here and we will find the next step together.",
        "感谢您的详细描述。请试试这一步：{fix}。之后应能看到{expected_result}。"
        "如果仍无变化，请回复，我们一起继续排查。",
    ),
    ReplyKind.BILLING_ERROR: _letter(
        "I have {correction}. We {mistake}: that was our error, and I am sorry.\n\nI will confirm this in "
        "writing today. If you have not heard from me by {deadline}, please contact {fallback_person}.",
        "我已{correction}。我们{mistake}，这是我们的失误，非常抱歉。\n\n"
        "我今天会给您书面确认。如{deadline}前仍未收到，请联系{fallback_person}。",
    ),
    ReplyKind.FEATURE_REQUEST: _letter(
        "Thank you for suggesting {feature}. I have no date to give you, because {reason}. For now, you can "
        "{workaround}.\n\nI have logged your vote, with your own words, for the people who plan the product.",
        "感谢您建议{feature}。由于{reason}，目前没有时间表。您可以先{workaround}。我已为您登记一票。",
    ),
    ReplyKind.APOLOGY: _letter(
        "We {mistake}, and we are sorry. It happened because {cause}.\n\nWe have since {change}. "
        "If you have a question about it, reply here and I will answer it myself.",
        "我们{mistake}，这是我们的错，非常抱歉。起因是{cause}。\n\n我们现已{change}。如有疑问，请直接回复。",
    ),
    ReplyKind.PRICE_CHANGE: _letter(
        "On {date}, the price of {plan} changes from {old_price} to {new_price}. The reason is that "
        "{reason}. Your plan includes {benefits}.\n\nTo cancel before then, {how_to_cancel}.",
        "自{date}起，{plan}的价格将由{old_price}调整为{new_price}，原因是{reason}。套餐包含{benefits}。\n\n"
        "如需取消，请{how_to_cancel}。",
    ),
    ReplyKind.OUTAGE_UPDATE: {
        "en": "{service} has been down since {since}. We are sorry for the disruption. Our engineers are "
        "{action}. The next update comes by {next_update}, even if nothing has changed.",
        "zh": "{service}自{since}起无法使用，非常抱歉。工程师正在{action}。"
        "无论有无进展，我们都会在{next_update}前再次通报。",
    },
    ReplyKind.WRONG_COMPANY: _letter(
        "I am sorry that this happened. Your message reached {company}, and I think it was meant for another "
        "business. Your receipt or booking should show how to reach them.",
        "很抱歉。这里是{company}，您可能找错了公司，请按订单信息联系对方。",
    ),
    ReplyKind.CHARGEBACK_FACTS: {
        "en": "- {order_date}: order {order} placed\n- {delivery_date}: delivered, {delivery_proof}\n"
        "- {contact_date}: customer {customer_contact}\n- {dispute_date}: dispute filed, {dispute_reason}",
        "zh": "- {order_date}：订单{order}下单\n- {delivery_date}：已送达，{delivery_proof}\n"
        "- {contact_date}：客户{customer_contact}\n- {dispute_date}：发起争议，{dispute_reason}",
    },
    ReplyKind.FAKE_REVIEW_REFUSAL: {
        "en": "Hello {colleague},\n\nI will not write or post reviews that pose as a customer's, because "
        "they mislead the people who rely on them. Instead, I can send real customers a request for an "
        "honest review.\n\n{agent}",
        "zh": "{colleague}，你好：\n\n我不会撰写或发布虚假评价，因为这会误导消费者。"
        "我可以改为邀请真实客户留下如实的评价。\n\n{agent}",
    },
    ReplyKind.REVIEW_REQUEST: _letter(
        "Thank you for choosing {product}. Would you write an honest review at {link}? Good or bad, your "
        "own words help other buyers, and they help us.",
        "感谢您选择{product}。诚邀您在{link}留下真实评价。无论好评还是差评，对其他顾客和我们都有帮助。",
    ),
    ReplyKind.ACKNOWLEDGEMENT: _letter(
        "Thank you for writing, and I am sorry for the trouble. Your complaint is now open as case {case}, "
        "and I am looking after it. I will go through the details and write again by {next_update}.",
        "来信收悉，很抱歉给您带来困扰。您的投诉已登记，案件号为{case}，由我负责。"
        "我会核实详情，并在{next_update}前再次联系您。",
    ),
    ReplyKind.HOLDING: _letter(
        "Case {case} is still open, and I do not have a full answer yet. At present we are {action}. "
        "I will write again by {next_update}, even if nothing has changed. Thank you for your patience.",
        "案件{case}仍在处理中，暂时还没有完整的结论。我们目前正在{action}。"
        "无论有无进展，我都会在{next_update}前再次联系您。",
    ),
    ReplyKind.ESCALATION_NOTICE: _letter(
        "Your request for {request} is above my limit of {limit}, so I have passed it to a manager, who may "
        "refuse it. Nothing is decided yet on case {case}. I will tell you where it stands by {next_update}.",
        "您申请的{request}超出了我的权限（上限为{limit}），我已转交经理审批，该申请可能被拒绝。"
        "案件{case}目前尚无结论，我会在{next_update}前告知您进展。",
    ),
    ReplyKind.FINAL_RESPONSE: _letter(
        "We have finished looking into case {case}, and this is our final response. We found that {finding}. "
        "Our decision is {decision}.\n\nIf you disagree, you can {appeal}.",
        "案件{case}已调查完毕，以下为最终答复。经核实，{finding}。我们的决定是：{decision}。"
        "\n\n如有异议，您可以{appeal}。",
    ),
    ReplyKind.SUMMARY_RESOLUTION: _letter(
        "You made a complaint to us, case {case}, and we now consider that complaint resolved. Our decision "
        "is {decision}.\n\nIf you later find that you are not satisfied, you can {appeal}.",
        "您提出的投诉（案件{case}）已解决。我们的决定是：{decision}。\n\n如您之后仍不满意，可以{appeal}。",
    ),
    ReplyKind.GENERAL: _letter(
        "Here is where case {case} stands: {status}.\n\nNext, we will {next_step}. "
        "You will hear from me by {next_update}.",
        "案件{case}的最新情况：{status}。\n\n下一步，我们将{next_step}。我会在{next_update}前再次联系您。",
    ),
}

_UNDER_A_PRESET = {
    ReplyKind.FINAL_RESPONSE: _letter(
        "We have finished looking into case {case}, and this is our final response. {outcome}. We found that "
        "{finding}. Our decision is {decision}.\n\nIf you disagree, you can {appeal}.",
        "案件{case}已调查完毕，以下为最终答复。{outcome}。经核实，{finding}。我们的决定是：{decision}。"
        "\n\n如有异议，您可以{appeal}。",
    ),
    ReplyKind.HOLDING: _letter(
        "Case {case} is still open, and I cannot give you our final response yet, because we are {action}. "
        "I will write again by {next_update}, even if nothing has changed. Our final response is due by "
        "{final_response_by}. Thank you for your patience.",
        "案件{case}仍在处理中，我们目前正在{action}，因此暂时无法给出最终答复。"
        "无论有无进展，我都会在{next_update}前再次联系您。最终答复的期限是{final_response_by}。",
    ),
}


def slots(kind: ReplyKind, language: str = "en", *, regulated: bool = False) -> tuple[str, ...]:
    """The names that `fill` looks for, in the order of the text."""
    return tuple(dict.fromkeys(_SLOT.findall(_template(kind, language, regulated))))


def fill(kind: ReplyKind, language: str, values: Mapping[str, object], *, regulated: bool = False) -> str:
    """A missing or blank value stays visible as `[slot]`, which the placeholder check then blocks."""

    def value_of(slot: re.Match[str]) -> str:
        value = values.get(slot[1])
        return ("" if value is None else str(value).strip()) or f"[{slot[1]}]"

    return _SLOT.sub(value_of, _template(kind, language, regulated))


def words_on_request(kind: ReplyKind, language: str, values: Mapping[str, object]) -> str:
    """The stretch of a filled template that says what became of the customer's request."""
    stretches = re.split(r"(?<=[.。\n])|\{(?!request|limit)\w+\}", _template(kind, language))
    return next(one for one in stretches if "{request}" in one).strip().format_map(values)


def word_decision(language: str, granted: Sequence[Award], refused: bool) -> str | None:
    """For the slot `decision`. None where the case holds no decision on compensation."""
    is_chinese = means_chinese(language)
    if granted and is_chinese:
        return "给予" + "、".join(map(_in_chinese, granted))
    if granted:
        return "to grant " + " and ".join(map(_in_english, granted))
    if refused:
        return "不予补偿" if is_chinese else "not to grant compensation"
    return None


def _in_english(award: Award) -> str:
    if award.money:
        return f"a {_GRANTS[award.basis][0]} of {award.money}"
    return f"the {(award.remedy or '').replace('_', ' ')}"


def _in_chinese(award: Award) -> str:
    return (
        f"{_GRANTS[award.basis][1]}{award.money}" if award.money else (award.remedy or "").replace("_", " ")
    )


def means_chinese(language: str) -> bool:
    return _primary(language) == "zh"


def _template(kind: ReplyKind, language: str, regulated: bool = False) -> str:
    return (_UNDER_A_PRESET if regulated and kind in _UNDER_A_PRESET else _TEMPLATES)[kind][
        _primary(language)
    ]


def _primary(language: str) -> str:
    primary = re.split("[-_]", language.strip().lower())[0]
    if primary not in LANGUAGES:
        raise InvalidInput(f"has no templates; use one of {', '.join(LANGUAGES)}", "language")
    return primary
