"""Records that are the business's, or another customer's, as much as the subject's."""

import re

from sqlalchemy import exists, select

from application.ledger.reading import Reading
from application.readers.ports import FileKind
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.actors import Role
from domain.cases.escalations import LEGAL, EscalationAnswered, EscalationRaised
from domain.cases.legal import LegalGuidanceReceived
from domain.events import Entry, Event
from domain.evidence import Evidence
from domain.labels import SELLER_FIELDS, TOPIC_FIELDS
from domain.messages import Message
from domain.names import code_key
from domain.signals import Party
from domain.streams import Stream
from projections.indexes.faults import faults
from projections.indexes.fingerprints import products_named
from projections.owners import family_of, owners_of

_AGREEMENTS = frozenset({FileKind.CONTRACT, FileKind.TERMS, FileKind.GUIDANCE})
_FORMAL_TYPES = (
    "application/pdf",
    "application/msword",
    "application/vnd.openxmlformats-officedocument.word",
)
_FORMAL_TITLE = re.compile(
    r"(?<![a-z])(?:agreement|contract|amendment|addendum|invoice|purchase.order|order.form|terms|msa|sla|nda)"
    r"(?![a-z])|合同|协议|发票|订单",
    re.I,
)
_TITLE_LENGTH = 80


def is_agreement(file: Evidence) -> bool:
    return file.reading is not None and file.reading.event.kind in _AGREEMENTS


def is_unread_table(stream: Stream) -> bool:
    return isinstance(stream, Evidence) and bool(stream.unread and stream.unread.event.kind == FileKind.TABLE)


def is_business_record(file: Evidence) -> bool:
    """A contract or another formal document, as opposed to a note, a mail or a table. In doubt it is one."""
    reading = file.reading.event if file.reading else None
    if reading and reading.kind != FileKind.DOCUMENT:
        return is_agreement(file)
    opening = reading.pages[0].text[:_TITLE_LENGTH] if reading and reading.pages else ""
    is_formal = file.stored.event.media_type.startswith(_FORMAL_TYPES)
    return is_formal or bool(_FORMAL_TITLE.search(f"{file.name} {opening}"))


def is_privileged(stream: Stream, entry: Entry[Event]) -> bool:
    """Legal's advice, what was asked of legal, and the notices to staff that may quote either."""
    event = entry.event
    if isinstance(stream, Message):
        return stream.party is Party.LEGAL
    if isinstance(stream, Evidence):
        outcome = stream.reading or stream.unread
        return outcome is not None and outcome.event.kind == FileKind.GUIDANCE
    return (
        entry.actor.role is Role.LEGAL
        or stream.kind in {"notification", "hold"}
        or isinstance(event, LegalGuidanceReceived | EscalationAnswered)
        or (isinstance(event, EscalationRaised) and event.to == LEGAL)
    )


def is_in_use(ledger: Reading, stream: Stream, field: str, label: str, is_gone: bool) -> bool:
    """Whether a product, a fault or a seller is known apart from the customer, if their account `is_gone`."""
    is_medium = isinstance(stream, Message) and label == stream.received.event.channel
    if field not in TOPIC_FIELDS | SELLER_FIELDS or is_medium:
        return False
    if not is_gone:
        return bool(owners_of(ledger, stream))
    if field in SELLER_FIELDS:
        accounts = (
            [stream] if isinstance(stream, Account) else ledger.get_many(Account, owners_of(ledger, stream))
        )
        versions = (version for account in accounts for version in Contracts.of(account).versions)
        exclusions = (exclusion for version in versions for exclusion in version.terms.exclusions)
        return any(one.authorized_channels and one.authorizes(label) for one in exclusions)
    key, own = code_key(label), faults.c
    others = own.account_id.not_in(family_of(ledger, owners_of(ledger, stream)))
    is_shared = exists().where(
        own.product == key if field.startswith("product") else own.fault == key, others
    )
    return bool(products_named(ledger.db, [label]) or ledger.db.scalar(select(is_shared)))
