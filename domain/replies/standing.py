"""What a case backs, and so what a reply on it may say."""

from domain.model import Code, Model
from domain.money import Money


class Standing(Model):
    fault_confirmed: bool = False
    """By legal; engineering's word does not count."""
    approved: tuple[Money, ...] = ()
    """Approved and not yet issued. Each grant belongs in only one of the three lists."""
    issued: tuple[Money, ...] = ()
    """Issued and not reversed."""
    escalated: tuple[Money, ...] = ()
    """Waiting for a decision."""
    limits: tuple[Money, ...] = ()
    """What the author may decide alone."""
    remedies: tuple[Code, ...] = ()
    """Approved non-cash remedies, such as `replacement`."""
    escalation_open: bool = False
    """For money or for a question. Any `escalated` amount implies it."""
