"""Which response keeps a regulatory deadline, and whether in time."""

from datetime import date, datetime

from domain.cases.commitments import CommitmentKept, CommitmentTerms
from domain.cases.complaints import is_before
from domain.moments import instant
from projections.complaints import Complaint, Response


def keeping(complaint: Complaint, terms: CommitmentTerms) -> CommitmentKept | None:
    for response in responses_since(complaint, terms.counted_from):
        in_time = is_in_time(response, terms.due_at)
        if in_time is None or (terms.optional and not in_time) or not _is_final(complaint, terms, response):
            continue
        sent_at = (
            instant(response.sent_at, terms.due_at.tzinfo or complaint.zone) if response.sent_at else None
        )
        return CommitmentKept(
            commitment_id=terms.commitment_id,
            kept_at=min(filter(None, (sent_at, response.entry.recorded_at))),
            late=not in_time,
            response_id=response.id,
            undated=sent_at is None,
        )
    return None


def responses_since(complaint: Complaint, start: date | None) -> list[Response]:
    return [
        one for one in complaint.responses if not (start and one.sent_at and is_before(one.sent_at, start))
    ]


def is_in_time(response: Response, due_at: datetime) -> bool | None:
    """A bare date is in time on the last day. None where nobody knows."""
    if response.sent_at is None:
        return response.timely
    if isinstance(response.sent_at, datetime):
        return response.sent_at.replace(microsecond=0) <= due_at
    return response.sent_at <= due_at.date()


def _is_final(complaint: Complaint, terms: CommitmentTerms, response: Response) -> bool:
    """A summary resolution does for a final response only where the rule has one, and within its days."""
    if response.kind != "summary_resolution" or terms.optional:
        return response.kind != "holding"
    presets = complaint.dossier.ledger.rules.deadlines.presets
    preset = presets.get(terms.preset or "")
    if summary := presets.get(preset.summary or "") if preset else None:
        return bool(is_in_time(response, summary.due_after(terms.counted_from or complaint.counted_from)))
    return False
