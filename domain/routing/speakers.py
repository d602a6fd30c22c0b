"""Which party a message speaks as. Nothing that its writer can choose raises it above `support`."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from domain.actors import Role
from domain.signals import Party

_UNATTENDED = re.compile(
    r"(^|[-_.+])(no[-_.]?reply|do[-_.]?not[-_.]?reply|(web|contact)?forms?|web(site|master|server)?|www(-data)?"
    r"|wordpress|apache|mailer|notifications?|submissions?)([-_.+][^@]*)?@",
    re.IGNORECASE,
)
_FRONT_DESK = re.compile(
    r"(info|hello|hi|contact(-?us)?|contacto|kontakt|[ei]nquir(y|ies)|feedback|office|mail|site|shop|store)@",
    re.IGNORECASE,
)


class Proof(StrEnum):
    """What the channel can tell of the sender."""

    MEMBER = "member"
    """The id is genuine, and belongs to our own workspace."""
    IDENTIFIED = "identified"
    """The id or address is genuine."""
    OUTSIDER = "outsider"
    """The id is genuine, but the writer is of another organisation, or anyone can join the chat."""
    IN_DOUBT = "in_doubt"
    """The id is genuine, but the chat is shared, and nothing tells which side the writer is on."""
    UNCHECKED = "unchecked"
    RELAYED = "relayed"
    """Someone else's words, forwarded."""
    FAILED = "failed"
    """Our mail server found the address forged."""

    @property
    def unproven(self) -> "Proof":
        """What is left where the address that was checked is not the writer's."""
        return self if self is Proof.FAILED else Proof.UNCHECKED


@dataclass(frozen=True)
class Speaker:
    party: Party
    vouched: bool = False
    """Staff beyond doubt. Only their word reaches cases that it does not name."""


def speaker(proof: Proof, *, stated: Party | None, of_sender: Party | None, of_chat: Party | None) -> Speaker:
    """`stated` comes from a bridge or from us, never from a writer. The others: bindings and principals."""
    if stated:
        return Speaker(stated, vouched=stated is not Party.CUSTOMER and proof is not Proof.RELAYED)
    if proof in {Proof.RELAYED, Proof.FAILED, Proof.IN_DOUBT} or of_sender is Party.CUSTOMER:
        return Speaker(Party.CUSTOMER)
    if of_chat not in {None, Party.CUSTOMER} and of_chat and proof is not Proof.OUTSIDER:
        return Speaker(of_chat, vouched=True)
    if of_sender:
        return Speaker(Party.SUPPORT) if proof is Proof.UNCHECKED else Speaker(of_sender, vouched=True)
    if proof is Proof.MEMBER and of_chat is None:
        return Speaker(Party.SUPPORT, vouched=True)
    return Speaker(Party.CUSTOMER)


def is_unattended(address: str | None) -> bool:
    """An address from which a program sends what other people typed."""
    return bool(_UNATTENDED.search(address or ""))


def is_front_desk(address: str | None) -> bool:
    """An address that a firm shows to the public, and from which its site's form often sends."""
    return bool(_FRONT_DESK.match(address or ""))


def party_of_roles(roles: Collection[Role]) -> Party | None:
    ranked = {Role.LEGAL: Party.LEGAL, Role.MANAGER: Party.MANAGEMENT}
    ranked |= dict.fromkeys((Role.AGENT, Role.ADMIN, Role.AUDITOR), Party.SUPPORT)
    return next((party for role, party in ranked.items() if role in roles), None)
