"""Messages that were copied or exported into a table."""

import re

from adapters.tables.grid import quoted
from adapters.tables.headings import key_of
from adapters.tables.records import Record
from application.readers.rows import AccountMessageRow, MessageRow
from domain.accounts.identifiers import domain_of
from domain.signals import Party

_PARTIES = {
    key_of(word): party
    for party, spellings in {
        Party.CUSTOMER: """customer, client, end user, user, requester, buyer, consumer, complainant, 客户,
            客戶, 顾客, 用户, cliente, usuario""",
        Party.SUPPORT: """support, agent, support agent, customer support, customer service, customer success,
            customer care, helpdesk, service desk, service, cs, technical support, tech support, 客服, 售后,
            技术支持, soporte, agente, atención al cliente""",
        Party.SALES: """sales, sales rep, salesperson, sales manager, account manager, account executive,
            销售, 銷售, 客户经理, ventas, comercial, vendedor""",
        Party.PRODUCT: """product, product manager, product management, pm, 产品, 產品, 产品经理, producto""",
        Party.ENGINEERING: """engineering, engineer, engineers, eng, dev, developer, development, r&d, tech,
            technical, 工程, 工程师, 研发, 技术, 开发, ingeniería, ingeniero, desarrollo""",
        Party.LEGAL: """legal, counsel, legal counsel, lawyer, attorney, 法务, 法務, 律师, jurídico,
            abogado""",
        Party.MANAGEMENT: """management, manager, mgmt, executive, director, supervisor, boss, leadership,
            管理层, 管理, 经理, 主管, 领导, gerencia, gerente, dirección""",
    }.items()
    for word in spellings.split(",")
}
_GROUP = re.compile(r"^(?:equipode|departamentode)|(?:team|department|dept|团队|部门|部|组)$")
_CHANNELS = {"mail": "email", "e-mail": "email", "邮件": "email", "correo": "email", "电话": "phone"}
_NAMED_ADDRESS = re.compile(r"([^<>]{0,300})<([^<>\s]{1,320})>")


def read_message(record: Record) -> MessageRow:
    if not (text := record.verbatim("text") or record.text("subject")):
        raise record.missing("text", "message's text")
    author, sender = record.label("author"), record.label("sender")
    if named := _NAMED_ADDRESS.fullmatch(sender or author or ""):
        author, sender = (author if sender else None) or named[1].strip('" ') or None, named[2]
    elif sender and not author and "@" not in sender:
        author, sender = sender, None
    elif author and not sender and re.fullmatch(r"[^@\s]+@[^@\s]+", author):
        sender = author
    recipients = record.label("recipients") or ""
    channel = (record.keyword("channel") or "").lower()
    mailed = bool(domain_of(sender)) and bool(record.columns("subject"))
    message = MessageRow(
        party=_party(record),
        text=text,
        subject=record.text("subject"),
        author=author,
        sender=sender,
        recipients=tuple(part for part in re.split(r"[\s<>,;\"]", recipients) if "@" in part),
        channel=_CHANNELS.get(channel, channel) or ("email" if mailed else None),
        conversation=record.label("conversation"),
        occurred_at=record.moment("occurred_at"),
        source_id=record.label("source_id"),
        in_reply_to=record.label("in_reply_to"),
        automatic=(record.label("automatic") or "").lower() in ("true", "yes", "1", "是", "sí"),
    )
    account, account_id = record.label("account"), record.identifier("account_external_id")
    if account or account_id:
        return AccountMessageRow(**dict(message), account=account, account_external_id=account_id)
    return message


def _party(record: Record) -> Party | None:
    if not (label := record.label("party")):
        return None
    party = _PARTIES.get(_GROUP.sub("", key_of(label[:200])))
    if party is None:
        record.context.warn(f"the party {quoted(label)} is not one of {', '.join(Party)}, and was left open")
    return party
