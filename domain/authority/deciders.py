"""Who may decide an escalation."""

from domain.actors import Actor, Role
from domain.authority.rules import CompensationRules
from domain.cases.escalations import LEGAL, Escalation, NeedsLegalGuidance
from domain.refusals import Forbidden


class OwnProposal(Forbidden):
    pass


class NotOnDesk(Forbidden):
    pass


def require_decider(escalation: Escalation, unit: str | None, actor: Actor, rules: CompensationRules) -> None:
    if actor.role is not Role.MANAGER:
        raise Forbidden("Only a manager decides an escalation.")
    if escalation.to == LEGAL:
        raise NeedsLegalGuidance("This is a question for legal, and only legal guidance answers it.")
    if actor.principal_id == escalation.raised.actor.principal_id:
        raise OwnProposal("Nobody decides their own request. Ask another manager, or withdraw it.")
    desk = deciding_desk(escalation, unit, rules)
    if desk and actor.principal_id not in rules.desks[desk].members:
        raise NotOnDesk(f"The desk {desk} decides this, and you are not one of its members.")


def deciding_desk(escalation: Escalation, unit: str | None, rules: CompensationRules) -> str | None:
    """By the policy as it is now, so that closing or opening a desk strands no request."""
    if escalation.compensation_id:
        return rules.desk_for(unit)
    return escalation.to if escalation.to in rules.desks else None
