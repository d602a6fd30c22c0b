"""Settings come from the environment, under the prefix CASELEDGER_."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from domain.refusals import InvalidInput

PREFIX = "CASELEDGER_"


@dataclass(frozen=True)
class Settings:
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ), repr=False)

    def get(self, name: str) -> str | None:
        """An empty value counts as not set."""
        return self.environment.get(PREFIX + name, "").strip() or None

    def number(self, name: str, default: float) -> float:
        try:
            value = float(self.get(name) or default)
        except ValueError:
            value = -1
        if not 0 <= value < 1e15:
            raise InvalidInput("must be a number, zero or more", PREFIX + name)
        return value

    @property
    def home(self) -> Path:
        return Path(self.get("HOME") or ".caseledger").expanduser().absolute()

    @property
    def database_url(self) -> str:
        path = str(self.home / "ledger.sqlite3").replace("%", "%25").replace("?", "%3F")
        return self.get("DATABASE_URL") or f"sqlite:///{path}"
