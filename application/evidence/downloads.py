from collections.abc import Callable
from uuid import UUID

from application.cases.lookup import find_case
from application.evidence.evidence import evidence_on
from application.intake.ports import File
from application.ledger.callers import READERS
from application.ledger.use_cases import Call, use_case
from domain.refusals import NotFound

Listener = Callable[[Call, UUID, UUID], None]
"""Is given the case's id and the evidence's."""

_listeners: list[Listener] = []


def on_download(listener: Listener) -> Listener:
    """Registers a function that runs before a file is handed out, and can stop that by raising."""
    _listeners.append(listener)
    return listener


@use_case(*READERS)
def download_evidence(call: Call, reference: str, evidence_id: UUID) -> File:
    with call.ledger.reading(call.caller) as ledger:
        case = find_case(ledger, reference)
        evidence = evidence_on(ledger, case, evidence_id)
        content = ledger.session.files.get(evidence.id)
    if content is None:
        raise NotFound("This file was erased.")
    for listener in _listeners:
        listener(call, case.id, evidence.id)
    return File(evidence.name, content)
