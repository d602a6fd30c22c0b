"""Drafts from a kind's template, filled from the case."""

from pydantic import Field

from application.cases.lookup import addressed_case
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, View, query
from application.replies.composing import Kind, NewReply, origin_of
from application.replies.drafting import start_reply
from application.replies.standing import review_reply
from application.replies.views import reply_command
from domain.cases.commitments import Commitments
from domain.cases.compensation_events import Basis
from domain.cases.compensations import Compensations, CompensationStatus
from domain.delivery.channels import Channel, channel_name, parse_address
from domain.model import ERASED, Code, Line, Model
from domain.moments import show_moment
from domain.refusals import InvalidInput
from domain.replies.kinds import KINDS, ReplyKind
from domain.replies.templates import LANGUAGES, fill, slots
from projections.dossier import Dossier
from projections.paging import Page, Window

MAX_PREAPPROVED_VALUE = 60
"""A longer value is the author's own prose, which the policy did not approve."""


class FromTemplate(Model):
    kind: Kind
    language: Code = Field(default="en", examples=["en"])
    channel: Code = "email"
    to: Line | None = Field(default=None, description="By default whoever last wrote by that channel.")
    values: dict[Code, Line] = Field(
        default_factory=dict,
        max_length=50,
        description="For the slots that the case cannot fill. One that stays empty blocks the reply.",
        examples=[{"action": "testing the sensor", "next_update": "Friday"}],
    )


class KindView(View):
    kind: ReplyKind
    word_limit: int | None
    banned_phrases: list[str]
    checklist: list[str]
    public: bool
    internal: bool
    preapproved: bool
    slots: list[str]
    templates: dict[str, str] = Field(description="By language.")


@reply_command(*CASEWORKERS)
def draft_from_template(tx: Transaction, reference: str, request: FromTemplate) -> Receipt:
    dossier, channel = Dossier(tx, addressed_case(tx, reference)), channel_name(request.channel)
    wanted = slots(request.kind, request.language)
    if unknown := sorted(request.values.keys() - set(wanted)):
        raise InvalidInput(f"this template has no slot {unknown[0]}; it has {', '.join(wanted)}", "values")
    to = parse_address(channel, request.to or _usual_recipient(dossier, channel))
    known = _from_case(dossier, request.kind, to) | {"agent": tx.caller.name}
    values = {slot: value for slot, value in known.items() if slot in wanted and value != ERASED}
    values |= request.values
    text = fill(request.kind, request.language, values)
    draft = NewReply(kind=request.kind, channel=channel, to=to, text=text)
    reply = start_reply(tx, dossier.case, draft, request.language)
    if all(map(_is_brief, values.values())):
        reply.preapprove(review_reply(tx, reply), tx.system)
    tx.save(reply)
    return Receipt(id=reply.id)


@query(*READERS)
def list_kinds(ledger: Reading, window: Window) -> Page[KindView]:
    rules = ledger.rules.replies
    views = [
        KindView(
            kind=kind,
            word_limit=rules.word_limit(kind),
            banned_phrases=list(rules.banned_in(kind)),
            checklist=list(spec.checklist),
            public=spec.public,
            internal=spec.internal,
            preapproved=kind in rules.preapproved_templates,
            slots=list(slots(kind)),
            templates={language: fill(kind, language, {}) for language in LANGUAGES},
        )
        for kind, spec in KINDS.items()
    ]
    return window.of_items(views)


def _is_brief(value: object) -> bool:
    return len(text := str(value)) <= MAX_PREAPPROVED_VALUE and len(text.splitlines()) <= 1


def _usual_recipient(dossier: Dossier, channel: str) -> str:
    for came_by, address in map(origin_of, reversed(dossier.customer_messages)):
        if came_by == channel and address and address != ERASED:
            return address
    addresses = {contact.email for contact in dossier.account.contacts.values() if contact.email} - {ERASED}
    if channel == Channel.EMAIL and len(addresses) == 1:
        return addresses.pop()
    raise InvalidInput(f"is needed: the case shows no single address for {channel}", "to")


def _from_case(dossier: Dossier, kind: ReplyKind, to: str) -> dict[str, object]:
    values: dict[str, object] = {"case": dossier.case.key, "customer": _name_of(dossier, to)}
    if dossier.product_names:
        values["product"] = dossier.product_names[0]
    promised = [c.terms for c in Commitments.of(dossier.case).outstanding if c.terms.kind == "promise"]
    if due := min((terms.due_at for terms in promised if terms.due_at > dossier.as_of), default=None):
        values["next_update"] = show_moment(due)
    grants = Compensations.of(dossier.case)
    for grant in grants.with_status(CompensationStatus.APPROVED, CompensationStatus.ISSUED):
        if grant.basis is Basis.REFUND:
            values["amount"] = grant.money
    asked = CompensationStatus.REJECTED if kind is ReplyKind.REFUSAL else CompensationStatus.ESCALATED
    for grant in grants.with_status(asked):
        limit = grant.proposed.event.limit
        # The notice says that the request is above the limit, so the limit is filled only where that is so.
        is_above = limit and grant.money and grant.money.amount > limit.amount
        values |= {"request": grant.money or grant.remedy, "limit": limit if is_above else None}
    return values


def _name_of(dossier: Dossier, to: str) -> str:
    if (contact := dossier.account.contact_for(None, to)) and contact.name:
        return contact.name
    for message in reversed(dossier.customer_messages):
        if (origin_of(message)[1] or "").casefold() == to.casefold() and message.received.event.author:
            return message.received.event.author
    return dossier.account.name
