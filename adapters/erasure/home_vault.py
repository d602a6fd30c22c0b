"""An erasure reaches the working copies in the home too."""

from dataclasses import dataclass
from pathlib import Path

from adapters.backup.staging import sweep
from adapters.erasure.vault import SqlVault


@dataclass(frozen=True, kw_only=True)
class HomeVault(SqlVault):
    home: Path

    def purge(self) -> bool:
        """Waits for a backup that is under way, since that may yet be killed and leave its copy."""
        is_swept = sweep(self.home)
        return super().purge() and is_swept
