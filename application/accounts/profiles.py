"""An account's facts, from how a request or a CRM row writes them."""

import re
from typing import Any

from domain.accounts.account import Profile
from domain.accounts.mail_domains import own_domain
from domain.names import code_key
from domain.refusals import InvalidInput

# Without brackets, a remark must read like one: "Smith, Jones & Co" and "Acme - Outlet" are sellers' names.
_REMARK = re.compile(
    r"(?:[(（\[；，]|(?:[;—]|\s[-–]\s)(?=.{0,80}\b[a-z\d])|,(?=\s?[a-z\d])(?!\s?(?:inc|ltd|llc|co)\b))"
    r"\s*(.*)$",
    re.DOTALL,
)
_NOT_KNOWN = frozenset(
    {
        "unknown",
        "notknown",
        "notrecorded",
        "unspecified",
        "none",
        "na",
        "tbd",
        "tbc",
        "未知",
        "不详",
        "待确认",
    }
)
_MAX_CHANNEL = 200


def profile_facts(given: dict[str, Any]) -> dict[str, Any]:
    """The profile's fields among those given. A remark on the channel is set apart, for the vault."""
    facts = {name: fact for name, fact in given.items() if name in Profile.model_fields}
    if domains := facts.get("domains"):
        facts["domains"] = tuple(dict.fromkeys(own_domain(domain, "domains") for domain in domains))
    if written := facts.get("purchase_channel"):
        remark = _REMARK.search(written, 1)
        channel = written[: remark.start()].rstrip() if remark else written
        if len(channel) > _MAX_CHANNEL:
            raise InvalidInput(f"is a seller's name, of up to {_MAX_CHANNEL} characters", "purchase_channel")
        facts["purchase_channel"] = channel
        if code_key(channel) in _NOT_KNOWN:
            del facts["purchase_channel"]
        elif remark:
            facts["channel_remark"] = remark[1].rstrip(")）] ")
    return facts
