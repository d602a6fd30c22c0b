import pytest

from domain.money import Money
from domain.refusals import InvalidInput
from domain.replies.checks import Standing, check_reply, check_wording
from domain.replies.kinds import ReplyKind
from domain.replies.rules import ReplyRules
from domain.replies.templates import LANGUAGES, fill, slots, words_on_request

REFUND = Money(amount=49, unit="USD")
ASKED = Money(amount=5000, unit="points")
LIMIT = Money(amount=500, unit="points")
STANDINGS = {
    ReplyKind.REFUND_GRANTED: Standing(approved=[REFUND]),
    ReplyKind.BILLING_ERROR: Standing(issued=[REFUND], issued_as={"refund"}, granted_as={"refund"}),
    ReplyKind.ESCALATION_NOTICE: Standing(escalated=[ASKED], limits=[LIMIT], escalation_open=True),
}
DAY = ("3 May", "5月3日")
VALUES = {
    **dict.fromkeys(
        ("date", "order_date", "delivery_date", "contact_date", "dispute_date", "next_update"), DAY
    ),
    **dict.fromkeys(("customer", "colleague", "agent", "fallback_person"), ("Ana Ruiz", "王小明")),
    **dict.fromkeys(("since", "deadline"), ("17:00 UTC", "17:00")),
    **dict.fromkeys(("case", "order"), ("C-2041", "C-2041")),
    **dict.fromkeys(("contact", "link"), ("example.com/care", "example.com/care")),
    **dict.fromkeys(("company", "product", "plan", "service"), ("Orbit Notes", "星河笔记")),
    "amount": (REFUND, REFUND),
    "request": (ASKED, ASKED),
    "limit": (LIMIT, LIMIT),
    "old_price": ("£9.99", "30元"),
    "new_price": ("£11.99", "35元"),
    "arrival": ("five working days", "五个工作日"),
    "reason": ("our costs have risen", "成本上升"),
    "alternative": ("a call with our adviser", "安排顾问回电"),
    "experience": ("the long wait", "等位过久"),
    "step_taken": ("added a second cook", "增加人手"),
    "fix": ("push the lead in at both ends", "插紧电源线两端"),
    "expected_result": ("a green light", "绿灯亮起"),
    "correction": ("refunded the second payment", "退还多扣的款项"),
    "mistake": ("billed you twice", "重复扣了费"),
    "feature": ("dark mode", "深色模式"),
    "workaround": ("use your browser's dark theme", "使用浏览器主题"),
    "cause": ("two lists were out of step", "名单未同步"),
    "change": ("added a daily check", "增加每日核对"),
    "benefits": ("unlimited storage", "无限存储"),
    "how_to_cancel": ("open Settings and choose Cancel", "在设置中点击取消"),
    "action": ("reading the logs", "分析日志"),
    "delivery_proof": ("signed for", "本人签收"),
    "customer_contact": ("confirmed receipt", "确认收货"),
    "dispute_reason": ("claiming non-delivery", "称未收到货"),
    "finding": ("the parcel came late", "包裹晚到两天"),
    "decision": ("to uphold your complaint", "投诉成立"),
    "appeal": ("write to the ombudsman", "申请复核"),
    "status": ("the logs have arrived", "日志已收到"),
    "next_step": ("read them", "进行分析"),
}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("kind", ReplyKind)
def test_filled_template_has_no_problem_but_its_prices(kind, language):
    values = {name: pair[LANGUAGES.index(language)] for name, pair in VALUES.items()}
    standing = STANDINGS.get(kind, Standing(escalation_open=True))
    if "request" in slots(kind):
        standing = standing.model_copy(update={"sentences": (words_on_request(kind, language, values),)})
    problems = check_reply(fill(kind, language, values), kind, ReplyRules(), standing)
    has_prices = kind is ReplyKind.PRICE_CHANGE
    assert [problem.code for problem in problems] == ["unexplained_amount"] * has_prices


@pytest.mark.parametrize("kind", ReplyKind)
def test_both_languages_take_the_same_slots_and_show_the_missing_ones(kind):
    assert set(slots(kind, "en")) == set(slots(kind, "zh"))
    text = fill(kind, "en", {"customer": " ", "agent": None})
    assert all(f"[{slot}]" in text for slot in slots(kind))
    assert [problem.code for problem in check_wording(text, kind, ReplyRules())] == ["placeholder"]


def test_a_value_stays_text():
    assert r"Hello {agent}\1," in fill(ReplyKind.HOLDING, "en-GB", {"customer": r"{agent}\1", "agent": "Ana"})


def test_unknown_language_is_refused():
    with pytest.raises(InvalidInput, match="en, zh"):
        fill(ReplyKind.HOLDING, "fr", {})
