from collections.abc import Iterator
from datetime import datetime
from uuid import UUID, uuid4

from pydantic import Field

from application.cases.lookup import addressed_case, dossier_of
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, View, command, query
from domain.cases.risks import SocialMediaRiskFlagged, SocialMediaRisks
from domain.model import Code, Model, Prose
from domain.refusals import NotFound
from projections.findings.finding import SUGGESTED
from projections.findings.posts import flagged_posts
from projections.findings.sources import Sources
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
    cleared: bool = Field(description="A person cleared it, or removed the mark that flagged it.")
    suggested: bool = Field(description=SUGGESTED)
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
    return window.of_items(list(_views(ledger, reference)))


@query(*READERS)
def get_risk(ledger: Reading, reference: str, risk_id: UUID) -> RiskView:
    if found := next((view for view in _views(ledger, reference) if view.id == risk_id), None):
        return found
    raise NotFound("This case has no social-media risk with that id.")


def _views(ledger: Reading, reference: str) -> Iterator[RiskView]:
    dossier = dossier_of(ledger, reference)
    risks, posts = SocialMediaRisks.of(dossier.case), {p.key: p for p in flagged_posts(Sources(dossier))}
    for risk_id, entry in risks.flagged.items():
        post = posts.get(str(risk_id))
        yield RiskView(
            **entry.event.model_dump(include={"platform", "summary", "url"}),
            id=risk_id,
            cleared=post is None or risk_id in risks.cleared,
            suggested=post is None or post.evidence.suggested_by is not None,
            recorded_at=entry.recorded_at,
            position=entry.position,
        )
