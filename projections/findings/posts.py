"""Public posts, made or threatened: those flagged on a case, and those that its texts tell of."""

from collections.abc import Iterator
from dataclasses import dataclass

from domain.actors import is_person
from domain.cases.reviews import FindingStatus, FindingType, Severity
from domain.cases.risks import SocialMediaRiskFlagged, SocialMediaRisks
from domain.events import Entry
from domain.marks import MarkChanges, Proposer
from domain.messages import Message
from domain.model import ERASED
from domain.signals import Signal, SignalKind
from projections.findings.finding import BY_THE_READER, Citation, Finding, named, raised
from projections.findings.sources import Sources, Statement
from projections.findings.wording import listed, sentence_case

_POST = SignalKind.SOCIAL_MEDIA


@dataclass(frozen=True)
class Post:
    key: str
    platform: str | None
    evidence: Citation
    stands: bool


def social_media_risk(sources: Sources) -> Iterator[Finding]:
    if not (posts := [*flagged_posts(sources), *_unflagged_posts(sources)]):
        return
    live = [post for post in posts if post.stands]
    platforms = listed(sentence_case(post.platform) for post in live or posts if post.platform)
    where = f" on {platforms}" if platforms else ""
    finding = raised(
        sources.dossier,
        FindingType.SOCIAL_MEDIA_RISK,
        Severity.HIGH,
        f"Social-media risk{where}: a negative post, made or threatened",
        f"A negative public post{where}, or the threat of one, was flagged.",
        (post.evidence for post in live or posts),
        grounds=(post.key for post in posts),
    )
    cleared = "Each post was cleared, or the message that told of it was withdrawn."
    yield finding if live else finding.settled(FindingStatus.RESOLVED, cleared)


def flagged_posts(sources: Sources) -> Iterator[Post]:
    risks = SocialMediaRisks.of(sources.dossier.case)
    for risk_id, entry in risks.flagged.items():
        if told := _as_told(sources, entry):
            evidence, stands = told
            yield Post(str(risk_id), entry.event.platform, evidence, stands and risk_id not in risks.cleared)


def _as_told(sources: Sources, entry: Entry[SocialMediaRiskFlagged]) -> tuple[Citation, bool] | None:
    """A flag that a mark set is as sure as that mark. None once a person has removed the mark."""
    risk, dossier = entry.event, sources.dossier
    seen = sources.cite(sources.entries.get(risk.seen_at or 0, entry), risk.summary, risk.url)
    if risk.seen_at is None:
        return seen if is_person(entry.actor) else seen.read_by(named(Proposer.ASSISTANT)), True
    # Words that several texts repeat were flagged once, so any of them keeps the flag up.
    told = [
        sources.quote(said, post)
        for said in sources.statements
        for post in said.signals(_POST)
        if _tells_of(said, post, risk)
    ]
    if told:
        return min(told, key=lambda citation: citation.suggested_by is not None), True
    messages = [
        s for s in dossier.ever_filed if isinstance(s, Message) and s.received.position == risk.seen_at
    ]
    removed = MarkChanges.of(messages[0] if messages else dossier.account).rejected
    if any(one.kind is _POST and _are_alike(one.quote, risk.summary) for one in removed):
        return None
    # A CRM note that was rewritten takes no post back.
    return seen.read_by(BY_THE_READER), not messages


def _unflagged_posts(sources: Sources) -> Iterator[Post]:
    """Such as a threat in a call's transcript, or one that was marked in the CRM note later."""
    risks = [entry.event for entry in SocialMediaRisks.of(sources.dossier.case).flagged.values()]
    for said in (said for said in sources.statements if said.party is None):
        for post in said.signals(_POST):
            counts = said.page or said.mark_of(post).proposer is not Proposer.READER
            if counts and not any(risk.seen_at and _tells_of(said, post, risk) for risk in risks):
                yield Post(said.key, post.subject, sources.quote(said, post), stands=True)


def _tells_of(said: Statement, post: Signal, risk: SocialMediaRiskFlagged) -> bool:
    if said.entry.position == risk.seen_at:
        return _are_alike(post.quote, risk.summary)
    return post.quote == risk.summary != ERASED


def _are_alike(one: str, other: str) -> bool:
    """An erasure must not take a post back."""
    return ERASED in (one, other) or one in other or other in one
