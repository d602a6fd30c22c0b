"""Run by the generator's Python, beside the generated package: `story.py ADDRESS AGENT MANAGER BRIDGE`."""

import sys
from datetime import UTC, datetime

from generated import AuthenticatedClient, models
from generated.api.accounts import put_account
from generated.api.cases import open_case
from generated.api.compensation import issue_compensation, list_compensations, propose_compensation
from generated.api.contracts import record_terms
from generated.api.escalations import approve_escalation
from generated.api.look_ups import read_customer_history
from generated.api.replies import approve_reply, draft_reply
from generated.api.tickets import correct_ticket, log_ticket, read_ticket

TERMS = {
    "reference": "MSA-1",
    "starts": "2026-01-01",
    "ends": "2026-12-31",
    "annual_value": {"amount": "60000", "unit": "USD"},
    "timezone": "UTC",
    "targets": [{"clause": "4", "metric": "response", "priority": "P2", "within": "24h"}],
    "credits": [{"clause": "7", "metric": "response", "percent_per_breach": "1"}],
}


def call(operation, client, *path, **more):
    answer = operation.sync(*path, client=client, **more)
    assert answer is not None, operation.__name__
    assert not isinstance(answer, models.Problem), answer
    return answer


def main(address, *tokens):
    agent, manager, helpdesk = (AuthenticatedClient(address, token) for token in tokens)
    account = call(put_account, agent, body=models.NewAccount(name="Quay Mills")).id
    call(record_terms, manager, account, body=models.TermsInput.from_dict(TERMS))
    case = call(open_case, agent, body=models.NewCase(account_id=account, title="A slow answer")).key
    opened_at = datetime(2026, 5, 20, 9, tzinfo=UTC)
    late = models.NewTicket(ticket_id="T-1", priority="P2", opened_at=opened_at, response_time_h=30)
    call(log_ticket, helpdesk, case, body=late)

    owed = {"basis": "sla_credit", "amount": "600", "unit": "USD", "reason": "A late response."}
    body = models.ProposalInput.from_dict(owed)
    offer = call(propose_compensation, agent, case, body=body, idempotency_key="one")
    assert offer.status == "escalated"
    early = issue_compensation.sync(case, offer.id, client=agent)
    assert (type(early), early.code) == (models.Problem, "not_approved")
    call(
        approve_escalation,
        manager,
        case,
        offer.escalation_id,
        body=models.EscalationsApproval(reason="Owed."),
    )
    call(issue_compensation, agent, case, offer.id)
    [listed] = call(list_compensations, agent).items
    assert (listed.id, listed.status, listed.amount) == (offer.id, "issued", "600.00")
    assert call(read_customer_history, agent, account).compensations[0].id == offer.id

    words = {"kind": "general", "channel": "email", "to": "kim@quay.example", "text": listed.tell_customer}
    draft = call(draft_reply, agent, case, body=models.NewReply.from_dict(words))
    approval = models.RepliesApproval(digest=draft.digest, admits_fault=False)
    reply = call(approve_reply, manager, case, draft.id, body=approval)
    assert reply.status == "approved"

    # A correction sends only what its caller set.
    unknown = models.NewTicket(ticket_id="T-2", opened_at=opened_at, response_unknown=True)
    call(log_ticket, helpdesk, case, body=unknown)
    call(correct_ticket, agent, case, "T-2", body=models.TicketCorrection(priority="P3", reason="Mistyped."))
    assert call(read_ticket, agent, case, "T-2").response_unknown is True


if __name__ == "__main__":
    main(*sys.argv[1:])
