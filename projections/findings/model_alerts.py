"""That a language model has not read what it was meant to, so its silence says nothing."""

from collections.abc import Iterator

from domain.cases.reviews import Severity
from domain.model_readings import ContractModelAsked, asked_about_message
from projections.findings.finding import Alert
from projections.findings.sources import Sources
from projections.findings.wording import counted, listed


def unread_by_model(sources: Sources) -> Iterator[Alert]:
    dossier = sources.dossier
    messages = [asked_about_message(one) for one in dossier.messages if not one.retracted]
    contracts = {
        entry.event.evidence_id: entry.event for entry in dossier.account.entries(ContractModelAsked)
    }
    unread = {
        "message": sum(one.outcome != "read" for one in messages if one),
        "contract": sum(one.outcome != "read" for one in contracts.values()),
    }
    if what := [counted(count, noun) for noun, count in unread.items() if count]:
        yield Alert(
            kind="model_did_not_read",
            severity=Severity.LOW,
            message=f"The language model failed to read {listed(what)}, in whole or in part. "
            "There, only the default reader's result stands.",
        )
