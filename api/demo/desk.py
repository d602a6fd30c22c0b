"""The example's staff, and the use cases that its stories call, with times counted back from now."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

from application.accounts.accounts import NewAccount, put_account
from application.accounts.contracts import record_terms
from application.cases.opening import NewCase, open_case
from application.cases.tickets import NewTicket, log_ticket
from application.casework.lifecycle import Assignment, assign_case
from application.compensation.proposing import Proposal, propose
from application.evidence.evidence import Transcript, correct_transcript, upload_evidence
from application.finance.books import NewTransaction, add_transaction
from application.ledger.use_cases import Call
from application.messages.messages import NewMessage, post_message
from application.readers.ports import File, ReadOptions
from application.replies.composing import NewReply
from application.replies.drafting import draft_reply
from domain.money import Money
from domain.sla.terms import Terms

_TARGETS = [
    {"clause": "4.1", "metric": "response", "priority": "P1", "within": "4h"},
    {"clause": "4.1", "metric": "response", "priority": "P2", "within": "12h"},
]
_CREDITS = [
    {"clause": "7.1", "metric": "response", "percent_per_breach": "0.5", "cap_percent_per_year": "10"}
]
_EXCLUSIONS = [{"id": "non_authorized_channel", "clause": "9.3", "authorized_channels": ["Kilnworks Direct"]}]


@dataclass(frozen=True)
class Desk:
    agent: Call
    manager: Call
    now: datetime

    def ago(self, hours: float) -> datetime:
        return (self.now - timedelta(hours=hours)).astimezone(UTC).replace(second=0, microsecond=0)

    def account(self, name: str, reference: str, fee: Money, renews_in: int, **crm: object) -> UUID:
        """With a year's contract, and the four quarters' invoices that have fallen due."""
        renewal = self.now.date() + timedelta(days=renews_in)
        starts = renewal - timedelta(days=365)
        facts = {"name": name, "renewal_date": renewal, "purchase_channel": "Kilnworks Direct"} | crm
        account_id = put_account(self.agent, NewAccount.model_validate(facts)).id
        terms = {"reference": reference, "starts": starts, "ends": renewal, "annual_value": fee}
        clauses = {"targets": _TARGETS, "credits": _CREDITS, "exclusions": _EXCLUSIONS}
        record_terms(self.manager, account_id, Terms.model_validate(terms | clauses))
        for quarter in range(4):
            if (day := starts + timedelta(days=91 * quarter)) <= self.now.date():
                invoice = NewTransaction(
                    transaction_id=f"{reference}/{quarter + 1}",
                    type="revenue",
                    amount=fee.amount / 4,
                    unit=fee.unit,
                    date=day,
                )
                add_transaction(self.manager, account_id, invoice)
        return account_id

    def case(self, account_id: UUID, key: str, title: str, owner: Call) -> str:
        open_case(self.agent, NewCase(account_id=account_id, title=title, key=key))
        assign_case(self.manager, key, Assignment(owner_id=owner.caller.principal_id))
        return key

    def ticket(self, case: str, id: str, priority: str, issue: str, age: float, took: float | None) -> None:
        """Opened `age` hours ago, and answered after `took` hours if at all."""
        facts = {"ticket_id": id, "priority": priority, "issue": issue, "opened_at": self.ago(age)}
        if took is not None:
            facts |= {"responded_at": self.ago(age - took), "resolved_at": self.ago(age - took - 3)}
        log_ticket(self.agent, case, NewTicket.model_validate(facts))

    def message(self, case: str, age: float, party: str, author: str, text: str, **more: str) -> None:
        facts = {"party": party, "author": author, "text": text, "occurred_at": self.ago(age)}
        channel = "email" if party == "customer" else "slack"
        post_message(self.agent, case, NewMessage.model_validate(facts | {"channel": channel} | more))

    def media(self, case: str, file: File, text: str) -> None:
        """With a person's transcript, so that no model is loaded to read it."""
        uploaded = upload_evidence(self.agent, case, file, ReadOptions())
        correct_transcript(self.agent, case, uploaded.id, Transcript(text=text))

    def propose(self, case: str, basis: str, amount: int, unit: str, reason: str) -> UUID:
        proposal = Proposal.model_validate({"basis": basis, "amount": amount, "unit": unit, "reason": reason})
        return propose(self.agent, case, proposal).id

    def draft(self, case: str, kind: str, to: str, text: str) -> None:
        draft_reply(
            self.agent,
            case,
            NewReply.model_validate({"kind": kind, "channel": "email", "to": to, "text": text}),
        )
