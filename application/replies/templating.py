"""Drafts from a kind's template, filled from the case."""

from collections.abc import Iterator
from datetime import date

from pydantic import Field

from application.cases.lookup import addressed_case, find_case
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, View, query
from application.replies.commands import reading_command
from application.replies.composing import Kind, NewReply
from application.replies.drafting import read_draft, start_reply
from application.replies.loading import review_reply
from application.replies.reading_ahead import Reader
from application.replies.recipients import origin_of, usual_recipient
from domain.actors import Role
from domain.amounts.prose import Amount
from domain.cases.case import Case
from domain.cases.commitments import Commitments
from domain.cases.compensations import Basis, CompensationStatus
from domain.cases.outcomes import outcome_in
from domain.delivery.channels import Channel, channel_name, is_mailbox, parse_address
from domain.model import ERASED, Code, Line, Model
from domain.moments import show_moment
from domain.money import Money
from domain.refusals import InvalidInput
from domain.replies.backing import Standing
from domain.replies.completeness import Required
from domain.replies.kinds import KINDS, ReplyKind
from domain.replies.regulated import word_appeal, word_outcome, word_redress
from domain.replies.templates import LANGUAGES, fill, means_chinese, slots, word_decision
from domain.replies.wording.clauses import Draft
from projections.complaints import Complaint, imported_redress
from projections.dossier import Dossier
from projections.final_response import required_of
from projections.paging import Page, Window
from projections.reply_standing import grants_of, request_slots, standing_of

MAX_PREAPPROVED_VALUE = 60
"""A longer value is the author's own prose, which the policy did not approve."""


class FromTemplate(Model):
    kind: Kind
    language: Code = Field(default="en", examples=["en"])
    channel: Code | None = Field(
        default=None, description="By default that by which the customer last wrote.", examples=["email"]
    )
    to: Line | None = Field(default=None, description="By default whoever last wrote by that channel.")
    values: dict[Code, Line] = Field(
        default_factory=dict,
        max_length=50,
        description="For the slots that the case cannot fill. One that stays empty blocks the reply. "
        "Once the case holds a decision, `amount` and `decision` take no figure but a granted one.",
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
    templates: dict[str, str] = Field(
        description="By language. Those for a case under a preset, if the policy attaches any."
    )


def _read_filled(ledger: Reading, reader: Reader, reference: str, request: FromTemplate) -> None:
    read_draft(ledger, reader, reference, _filled(ledger, reader, find_case(ledger, reference), request)[0])


@reading_command(*CASEWORKERS, ahead=_read_filled)
def draft_from_template(tx: Transaction, reader: Reader, reference: str, request: FromTemplate) -> Receipt:
    case = addressed_case(tx, reference)
    draft, values = _filled(tx, reader, case, request)
    reply = start_reply(tx, reader, case, draft, request.language)
    if all(map(_is_brief, values.values())):
        reply.preapprove(review_reply(tx, reader, reply), tx.system)
    tx.save(reply)
    return Receipt(id=reply.id)


def _filled(
    ledger: Reading, reader: Reader, case: Case, request: FromTemplate
) -> tuple[NewReply, dict[str, object]]:
    dossier = Dossier(ledger, case)
    required = required_of(ledger, case)
    wanted = slots(request.kind, request.language, regulated=required is not None)
    if unknown := sorted(request.values.keys() - set(slots(request.kind, request.language, regulated=True))):
        raise InvalidInput(f"this template has no slot {unknown[0]}; it has {', '.join(wanted)}", "values")
    channel, to = _recipient(dossier, request)
    known = _from_case(dossier, to) | _from_grants(ledger, case, request) | {"agent": ledger.caller.name}
    given: dict[str, object] = dict(request.values)
    if required:
        known |= _under_preset(dossier, required, request, known["decision"])
        if outcome := outcome_in(request.values.get("outcome")):
            given["outcome"] = word_outcome(outcome, means_chinese(request.language)) or given["outcome"]
    values = {slot: value for slot, value in known.items() if slot in wanted and value and value != ERASED}
    for slot in request.values.keys() & values.keys() & {"amount", "decision"}:
        _require_granted(standing_of(ledger, case, Role.AGENT), reader(_figures, request.values[slot]), slot)
    values |= given
    text = fill(request.kind, request.language, values, regulated=required is not None)
    return NewReply(kind=request.kind, channel=channel, to=to, text=text), values


def _figures(value: str) -> tuple[Amount, ...]:
    return tuple(figure for figure in Draft(value).figures if figure.name)


def _require_granted(standing: Standing, figures: tuple[Amount, ...], slot: str) -> None:
    granted = [*standing.granted, *Money.totals(standing.granted)]
    if not all(any(map(figure.equals, granted)) for figure in figures):
        raise InvalidInput(
            f"{slot} has a figure that the case has not granted; leave it out, and the case fills it",
            "values",
        )


@query(*READERS)
def list_kinds(ledger: Reading, window: Window) -> Page[KindView]:
    rules, regulated = ledger.rules.replies, ledger.rules.deadlines.attaches_any
    views = [
        KindView(
            kind=kind,
            word_limit=rules.word_limit(kind),
            banned_phrases=list(rules.banned_in(kind)),
            checklist=list(spec.checklist),
            public=spec.public,
            internal=spec.internal,
            preapproved=kind in rules.preapproved_templates,
            slots=list(slots(kind, regulated=regulated)),
            templates={language: fill(kind, language, {}, regulated=regulated) for language in LANGUAGES},
        )
        for kind, spec in KINDS.items()
    ]
    return window.of_items(views)


def _is_brief(value: object) -> bool:
    return len(text := str(value)) <= MAX_PREAPPROVED_VALUE and len(text.splitlines()) <= 1


def _recipient(dossier: Dossier, request: FromTemplate) -> tuple[str, str]:
    channel = channel_name(request.channel) if request.channel else None
    if request.to and not channel:
        origins = map(origin_of, reversed(dossier.customer_messages))
        in_chats = (
            came_by for came_by, address in origins if address == request.to and not is_mailbox(address)
        )
        channel = next(filter(None, in_chats), Channel.EMAIL.value)
    usual = usual_recipient(dossier, channel)
    if not (to := request.to or usual.to):
        raise InvalidInput(f"is needed: the case shows no single address for {usual.channel}", "to")
    return usual.channel, parse_address(usual.channel, to)


def _from_case(dossier: Dossier, to: str) -> dict[str, object]:
    values: dict[str, object] = {"case": dossier.case.key, "customer": _name_of(dossier, to)}
    if dossier.product_names:
        values["product"] = dossier.product_names[0]
    promised = [c.terms for c in Commitments.of(dossier.case).outstanding if c.terms.kind == "promise"]
    if due := min((terms.due_at for terms in promised if terms.due_at > dossier.as_of), default=None):
        values["next_update"] = show_moment(due)
    return values


def _from_grants(ledger: Reading, case: Case, request: FromTemplate) -> dict[str, object]:
    granted = grants_of(ledger, case, CompensationStatus.APPROVED, CompensationStatus.ISSUED)
    waiting = grants_of(ledger, case, CompensationStatus.ESCALATED)
    refused = grants_of(ledger, case, CompensationStatus.REJECTED)
    awards = [grant.award.event for grant in granted]
    # While a credit may still be owed, a refusal of something else is not the last word.
    is_refused = bool(refused and not waiting) and not _may_owe(Dossier(ledger, case))
    values: dict[str, object] = {"decision": word_decision(request.language, awards, is_refused)}
    values["amount"] = next((award.money for award in reversed(awards) if award.basis is Basis.REFUND), None)
    asked = refused if request.kind is ReplyKind.REFUSAL else waiting
    return values | request_slots(asked[-1]) if asked else values


def _under_preset(
    dossier: Dossier, required: Required, request: FromTemplate, decision: object
) -> dict[str, object]:
    ledger, complaint, is_chinese = dossier.ledger, Complaint(dossier), means_chinese(request.language)
    if any(imported_redress(ledger, complaint.family)):
        decision = word_redress(required.redress, is_chinese)
    elif not (decision or grants_of(ledger, dossier.case, CompensationStatus.ESCALATED) or _may_owe(dossier)):
        decision = word_decision(request.language, (), refused=True)
    return {
        "outcome": word_outcome(required.outcome, is_chinese),
        "decision": decision,
        "appeal": word_appeal(required.recourses, is_chinese),
        "final_response_by": min(_last_days(complaint), default=None),
    }


def _last_days(complaint: Complaint) -> Iterator[date]:
    """Of the deadlines that still run, once a holding response has gone today."""
    presets, now = complaint.dossier.ledger.rules.deadlines.presets, complaint.dossier.as_of
    for terms in (one.terms for one in complaint.deadlines if one.status(now) == "open"):
        preset = presets.get(terms.preset or "")
        longer = presets.get(preset.extends_to or "") if preset else None
        if not terms.optional:
            extended = (
                longer.due_after(terms.counted_from or complaint.counted_from) if longer else terms.due_at
            )
            yield max(extended, terms.due_at).date()


def _may_owe(dossier: Dossier) -> bool:
    return bool(dossier.contracts and dossier.sla.open_points)


def _name_of(dossier: Dossier, to: str) -> str:
    if (contact := dossier.account.contact_for(None, to)) and contact.name:
        return contact.name
    for message in reversed(dossier.customer_messages):
        if (origin_of(message)[1] or "").casefold() == to.casefold() and message.received.event.author:
            return message.received.event.author
    return dossier.account.name
