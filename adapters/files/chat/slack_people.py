"""Who in a Slack export belongs to the organisation that made it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from adapters.files.chat.export import Message


def is_guest(user: Message) -> bool:
    return any(user.get(flag) for flag in ("is_restricted", "is_ultra_restricted", "is_stranger"))


def home_of(message: Message) -> str | None:
    """The writer's workspace, or on Enterprise Grid perhaps their organisation."""
    return message.get("user_team") or message.get("team")


def homes_of(user: Message) -> set[str]:
    """A user's workspace, and on Enterprise Grid their organisation and its other workspaces."""
    grid = user.get("enterprise_user") or {}
    found = (
        user.get("team_id"),
        user.get("enterprise_id"),
        grid.get("enterprise_id"),
        *grid.get("teams", ()),
    )
    return {id for id in found if id and isinstance(id, str)}


@dataclass(frozen=True)
class Workspace:
    ids: frozenset[str] = frozenset()
    """Empty where the export does not say which is ours."""
    is_shared: bool = False
    """Several workspaces write here."""

    @classmethod
    def of_users(cls, users: Sequence[Message]) -> "Workspace":
        """`users.json` may list people of other organisations, but not as admins."""
        members = [user for user in users if not user.get("is_stranger") and user.get("team_id")]
        admins = [user for user in members if user.get("is_admin") or user.get("is_owner")]
        teams = Counter(str(user["team_id"]) for user in admins or members).most_common(2)
        if not teams or (not admins and len(teams) == 2 and teams[0][1] == teams[1][1]):
            return cls(is_shared=bool(teams))
        own = (homes_of(user) for user in members if user["team_id"] == teams[0][0])
        return cls(frozenset().union(*own))

    @classmethod
    def of_messages(cls, messages: Sequence[Any]) -> "Workspace":
        homes = {str(home) for one in messages if isinstance(one, dict) and (home := home_of(one))}
        return cls(is_shared=len(homes) > 1)

    def has(self, message: Message, user: Message) -> bool | None:
        """None where nothing speaks for or against it."""
        if is_guest(user) or self.is_shared:
            return False
        home = home_of(message)
        if self.ids and not message.get("bot_id"):
            return not self.ids.isdisjoint(homes_of(user) or {home})
        return False if message.get("user_team") not in (None, message.get("source_team", home)) else None
