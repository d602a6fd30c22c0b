"""More customers of the oven maker, each at another stage, so that every page has work on it."""

from collections.abc import Callable
from decimal import Decimal

from api.demo.desk import Desk
from api.demo.media import alarm_sound, panel_photo
from application.cases.commitments import NewCommitment, make_commitment
from application.casework.lifecycle import Closing, close_case
from application.compensation.posting import issue
from application.imports.importing import Import, import_rows
from application.inbox.bridge import BridgeMessage, relay
from application.ledger.callers import Caller
from application.ledger.use_cases import Call
from application.readers.ports import File
from application.readers.rows import Numbered, TransactionRow
from domain.actors import Role
from domain.money import Money

_NORTHGATE_MAIL = """\
Hello,

Our CX-9 combi oven stopped again last night with error E-42, ten minutes before a wedding dinner for 180 \
guests. Brilliant timing, as always. Thank you so much for another flawless evening. We lost USD 6,200 in \
refunds.

We need a permanent fix within 5 days. Please also confirm the service credit for your late responses.

If this happens once more, we will not renew the contract.

Priya Raman
Director of Operations, Northgate Hotels"""

_JINHE_MAIL = """\
你们好：

苏州工厂的 TL-12 隧道炉本月已经第三次温度失控，昨晚整批月饼全部报废，损失约 48,000 元。\
前两次报修都是等了一整天才有人回复，你们的服务可真是“周到”啊。

请在三天内彻底解决问题，并按合同给予赔偿。如果再没有结果，我们将考虑更换供应商。

林雨桐
锦禾食品 生产部"""


def _fee(amount: int, unit: str) -> Money:
    return Money(amount=Decimal(amount), unit=unit)


def _credit_waits_for_a_manager(desk: Desk, name: str) -> None:
    priya = {"name": "Priya Raman", "email": "priya.raman@northgate.example"}
    crm = {"tier": "platinum", "satisfaction": "low", "manager": "Elena Marsh", "contacts": [priya]}
    account = desk.account(name, "KW-NG-114", _fee(180_000, "USD"), 74, **crm)
    case = desk.case(account, "northgate", "Combi oven stops during banquet service", desk.manager)
    desk.ticket(case, "5120", "P2", "CX-9 door gasket leaks steam", 900, 7)
    desk.ticket(case, "5188", "P1", "CX-9 shuts down with error E-42", 410, 6.5)
    desk.ticket(case, "5231", "P2", "CX-9 error E-42 during preheat", 170, 16)
    desk.ticket(case, "5264", "P2", "CX-9 error E-42 again", 9.5, None)
    subject = "Third breakdown this month"
    desk.message(case, 9, "customer", priya["name"], _NORTHGATE_MAIL, sender=priya["email"], subject=subject)
    desk.media(case, File("panel.png", panel_photo()), "The panel shows E-42.")
    desk.media(case, File("alarm.wav", alarm_sound()), "Three beeps, recorded in the kitchen.")
    promised = "Priya says our sales rep promised her a free spare oven for the wedding season."
    desk.message(case, 7, "support", "Tomas Reis", promised)
    confirmed = "We reproduced E-42 on the CX-9 in the lab. It is a firmware bug in the fan controller."
    desk.message(case, 4, "engineering", "Davide Conti", confirmed)
    report = NewCommitment(summary="Send Priya the engineer's report", due_at=desk.ago(-52))
    make_commitment(desk.agent, case, report)
    desk.propose(case, "sla_credit", 1800, "USD", "We answered tickets 5188 and 5231 late.")
    text = (
        "Dear Priya,\n\nI am sorry that last night's dinner was disrupted. An engineer will be with you "
        "tomorrow at 09:00, and you will have a written report within two days.\n\nI have asked a manager to "
        "review the service credit, and will write again as soon as there is a decision.\n\nTomas Reis"
    )
    desk.draft(case, "holding", priya["email"], text)


def _exclusion_waits_for_legal(desk: Desk, name: str) -> None:
    lin = {"name": "林雨桐", "email": "lin.yutong@jinhe.example"}
    crm = {"tier": "gold", "satisfaction": "low", "manager": "周明远", "purchase_channel": "华东机电商贸"}
    account = desk.account(name, "KW-JH-058", _fee(960_000, "CNY"), 26, contacts=[lin], **crm)
    case = desk.case(account, "jinhe", "隧道炉温度失控，整批产品报废", desk.agent)
    desk.ticket(case, "5149", "P2", "TL-12 隧道炉温度失控", 520, 26)
    desk.ticket(case, "5207", "P2", "TL-12 温度再次失控", 260, 22)
    desk.ticket(case, "5266", "P2", "TL-12 温度失控，产品报废", 5, None)
    desk.message(
        case, 5, "customer", lin["name"], _JINHE_MAIL, sender=lin["email"], subject="隧道炉第三次故障"
    )
    desk.message(case, 3, "engineering", "陈立", "设备出厂检测没有问题，应该是客户车间的电压不稳导致的。")
    text = "林经理，您好：\n\n这是我们的产品缺陷，我们将赔偿您 48,000 元。工程师明天上午到厂检修。\n\n周明远"
    desk.draft(case, "apology", lin["email"], text)


def _goodwill_waits_to_be_issued(desk: Desk, name: str) -> None:
    owen = {"name": "Owen Pryce", "email": "owen.pryce@tidewater.example"}
    crm = {"tier": "silver", "satisfaction": "medium", "manager": "Elena Marsh", "contacts": [owen]}
    account = desk.account(name, "KW-TF-203", _fee(48_000, "USD"), 140, **crm)
    case = desk.case(account, "tidewater", "Call-out fee charged twice", desk.agent)
    desk.ticket(case, "5240", "P2", "Invoice shows the call-out fee twice", 120, 3)
    text = "The call-out fee is on our invoice twice. Please send a corrected invoice."
    desk.message(case, 120, "customer", owen["name"], text, sender=owen["email"], subject="Our last invoice")
    desk.propose(case, "goodwill", 120, "USD", "Their accounts team spent a morning on our mistake.")


def _settled_and_growing(desk: Desk, name: str) -> None:
    note = "Very happy. They plan to expand to two more kitchens, with a budget of USD 90,000."
    crm = {"tier": "gold", "satisfaction": "high", "manager": "Samir Haddad", "note": note}
    account = desk.account(name, "KW-AF-077", _fee(126_000, "USD"), 205, **crm)
    case = desk.case(account, "alder-finch", "Baking trays arrived bent", desk.agent)
    desk.ticket(case, "5033", "P2", "Six baking trays arrived bent", 1400, 2)
    issue(desk.agent, case, desk.propose(case, "goodwill", 80, "USD", "For the week without trays."))
    close_case(desk.agent, case, Closing(outcome="upheld", root_cause="packaging"))


def _content_and_growing(desk: Desk, name: str) -> None:
    note = "客户非常满意，计划明年扩建中央工厂并增购设备，预算 60 万元。"
    crm = {"tier": "gold", "satisfaction": "high", "manager": "周明远", "note": note}
    desk.account(name, "KW-YQ-091", _fee(540_000, "CNY"), 262, **crm)
    _loose_ends(desk)


def _loose_ends(desk: Desk) -> None:
    """Two messages and a payment that belong to no account."""
    bridge = Call(desk.agent.ledger, Caller(frozenset({Role.BRIDGE}), "demo"))
    strangers = [
        (
            "whatsapp",
            "447700900123",
            "Marta Lindqvist",
            2,
            "Our proofer trips the breaker. Can someone call me?",
        ),
        ("wechat", "wx_haoran", "王浩然", 1, "你好，我们门店的烤箱门关不严，请问怎么报修？"),
    ]
    for source, sender, author, age, text in strangers:
        ids = {"source": source, "conversation_id": sender, "message_id": "1", "sender": sender}
        said = {"author": author, "text": text, "party": "customer", "occurred_at": desk.ago(age)}
        relay(bridge, BridgeMessage.model_validate(ids | said))
    payment = TransactionRow(
        transaction_id="BANK-7731",
        type="revenue",
        amount=Decimal(2350),
        unit="USD",
        date=desk.ago(96).date(),
        description="Transfer for spare parts, no reference",
    )
    import_rows(desk.manager, Import(kind="transactions"), [Numbered(1, payment)])


STORIES: dict[str, Callable[[Desk, str], None]] = {
    "Alder & Finch Catering": _settled_and_growing,
    "Tidewater Ferries": _goodwill_waits_to_be_issued,
    "锦禾食品有限公司": _exclusion_waits_for_legal,
    "Northgate Hotels": _credit_waits_for_a_manager,
    "云栖烘焙连锁": _content_and_growing,
}
"""By the name of the account that each opens."""
