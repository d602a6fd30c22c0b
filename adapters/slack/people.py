"""Whether the writer of a live message belongs to our organisation."""

from collections.abc import Mapping
from typing import Any

from adapters.files.chat.slack_people import home_of, homes_of, is_guest
from application.inbox.ports import Directory
from domain.routing.speakers import Proof

Fields = Mapping[str, Any]


def installation(payload: Fields) -> Fields:
    return next(iter(payload.get("authorizations") or ()), {})


def proof_of(payload: Fields, message: Fields, directory: Directory | None) -> Proof:
    """From the event where that is enough, and otherwise from Slack's directory."""
    if is_guest(message.get("user_profile") or {}):
        return Proof.OUTSIDER
    # In a Slack Connect channel, the envelope may name the other side's workspace.
    own = installation(payload) or payload
    grid = own.get("enterprise_id")
    ours = {own.get("team_id"), grid} - {None}
    is_shared = payload.get("is_ext_shared_channel")
    uploads = (file for file in message.get("files") or () if file.get("user") == message.get("user"))
    # A message with a file names no workspace.
    home = home_of(message) or next((file.get("user_team") for file in uploads), None)
    if home in ours or not (is_shared or (home and ours)) or (grid and is_shared is False):
        return Proof.MEMBER
    if home and ours and (not grid or home.startswith("E")):
        return Proof.OUTSIDER
    user = directory.user(message["user"]) if directory and message.get("user") else None
    if not user or not ours or not homes_of(user):
        return Proof.IN_DOUBT
    return Proof.OUTSIDER if is_guest(user) or ours.isdisjoint(homes_of(user)) else Proof.MEMBER
