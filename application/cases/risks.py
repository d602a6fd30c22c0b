from datetime import datetime
from uuid import UUID, uuid4

from pydantic import Field

from application.cases.lookup import addressed_case, find_case
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, View, command, query
from domain.cases.risks import SocialMediaRiskFlagged, SocialMediaRisks
from domain.model import Code, Model, Prose
from domain.refusals import NotFound
from projections.paging import Page, Window


class NewRisk(Model):
    platform: Code = Field(examples=["Trustpilot"])
    summary: Prose = Field(examples=["A one-star review names the night shift's losses."])
    url: Prose | None = None


class RiskView(View):
    id: UUID
    platform: str | None
    summary: str
    url: str | None
    cleared: bool
    recorded_at: datetime
    position: int


@command(*CASEWORKERS)
def flag_risk(tx: Transaction, reference: str, request: NewRisk) -> Receipt:
    case = addressed_case(tx, reference)
    risk_id = SocialMediaRisks.of(case).flag(SocialMediaRiskFlagged(risk_id=uuid4(), **dict(request)), tx.by)
    tx.save(case)
    return Receipt(id=risk_id)


@command(*CASEWORKERS)
def clear_risk(tx: Transaction, reference: str, risk_id: UUID, request: Reason) -> Receipt:
    case = addressed_case(tx, reference)
    SocialMediaRisks.of(case).clear(risk_id, request.reason, tx.by)
    tx.save(case)
    return Receipt(id=risk_id)


@query(*READERS)
def list_risks(ledger: Reading, reference: str, window: Window) -> Page[RiskView]:
    risks = SocialMediaRisks.of(find_case(ledger, reference))
    return window.of_items([_view(risks, risk_id) for risk_id in risks.flagged])


@query(*READERS)
def get_risk(ledger: Reading, reference: str, risk_id: UUID) -> RiskView:
    risks = SocialMediaRisks.of(find_case(ledger, reference))
    if risk_id not in risks.flagged:
        raise NotFound("This case has no social-media risk with that id.")
    return _view(risks, risk_id)


def _view(risks: SocialMediaRisks, risk_id: UUID) -> RiskView:
    entry = risks.flagged[risk_id]
    return RiskView(
        **entry.event.model_dump(include={"platform", "summary", "url"}),
        id=risk_id,
        cleared=risk_id in risks.cleared,
        recorded_at=entry.recorded_at,
        position=entry.position,
    )
