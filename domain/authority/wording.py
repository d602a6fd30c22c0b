"""The sentence that staff may say to the customer. It is true of the status, and passes the reply checks."""

from domain.cases.compensations import Award, Basis, CompensationProposed, CompensationStatus
from domain.cases.escalations import Escalation, EscalationStatus

_NOUNS = {Basis.SLA_CREDIT: "service credit", Basis.GOODWILL: "goodwill credit", Basis.REFUND: "refund"}


def tell_customer(status: CompensationStatus, proposal: CompensationProposed, award: Award) -> str:
    asked, given = _thing(proposal), _thing(award)
    grant = f"A {_NOUNS[award.basis]} of {given}" if award.money else f"The {given}"
    request = f"request for {asked}" if proposal.money else f"{asked} request"
    match status:
        case CompensationStatus.ESCALATED:
            return f"{_limit(proposal)} your {request} has gone to a manager, and it may be refused."
        case CompensationStatus.APPROVED:
            less = ", which is less than you asked for," if given != asked else ""
            pending = "is not on your account yet" if award.money else "has not gone out yet"
            return f"{grant}{less} is approved, but it {pending}."
        case CompensationStatus.ISSUED:
            return f"{grant} has been issued" + (" to your account." if award.money else ".")
        case CompensationStatus.DECLINED:
            return "You declined our offer, so it will not go ahead."
        case CompensationStatus.REJECTED:
            return f"Your {request} was refused, so it will not go ahead."
        case CompensationStatus.WITHDRAWN:
            return "The proposal was withdrawn, so it will not go ahead."
        case CompensationStatus.REVERSED:
            return "The compensation was reversed, and it no longer stands on your account."


def tell_of_question(escalation: Escalation) -> str:
    if escalation.status is EscalationStatus.OPEN:
        return "I have passed your case on for a decision, and I cannot say yet what it will be."
    if escalation.status is EscalationStatus.WITHDRAWN:
        return "Your case is back with me."
    return "Your case has been reviewed."


def _thing(award: Award) -> str:
    return str(award.money) if award.money else (award.remedy or "").replace("_", " ")


def _limit(proposal: CompensationProposed) -> str:
    if proposal.limit is None:
        what = f"amounts in {proposal.unit}" if proposal.unit else "this"
        return f"I have no authority to decide {what} myself, so"
    if any(ground.code == "over_limit" for ground in proposal.grounds):
        return f"My own limit is {proposal.limit}, so"
    return f"My own limit is {proposal.limit}, but this is not one that I can decide alone, so"
