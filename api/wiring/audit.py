from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, cast

from adapters.backup.staging import sweep
from adapters.ledger.records import LoadedRecord
from adapters.ledger.store import SqlStore
from api.settings import Settings
from application.audit.bundle_ports import Bundler
from application.audit.ports import Notary
from application.audit.verification import CheckpointSchedule
from application.erasure.ports import Journal, Vault
from application.ledger.ledger import Ledger
from application.restoring.precautions import PRECAUTIONS

if TYPE_CHECKING:
    from adapters.audit.notary import SqlNotary


@dataclass(frozen=True)
class _Schedule:
    every: timedelta | None


def wire(ledger: Ledger, settings: Settings) -> None:
    store = cast(SqlStore, ledger.store)

    def notary() -> "SqlNotary":
        from api.custody import notary_for

        return notary_for(store.engine, settings)

    def bundler() -> Bundler:
        from adapters.audit.bundler import ZipBundler

        return ZipBundler(notary())

    def vault() -> Vault:
        from adapters.erasure.home_vault import HomeVault

        return HomeVault(store.engine, home=settings.home)

    def journal() -> Journal:
        from api.custody import journal_for

        return journal_for(store.ledger_id, settings)

    def journal_precautions(committed: Sequence[LoadedRecord]) -> None:
        if records := [record.state for record in committed if record.topic in PRECAUTIONS]:
            from adapters.backup.history import note_precautions
            from api.custody import journal_for

            note_precautions(journal_for(store.ledger_id, settings), records)

    store.on_commit = journal_precautions
    sweep(settings.home)
    minutes = min(settings.number("CHECKPOINT_MINUTES", 60), 1e6)
    ledger.ports.provide(CheckpointSchedule, lambda: _Schedule(timedelta(minutes=minutes) or None))
    ledger.ports.provide(Notary, notary)
    ledger.ports.provide(Bundler, bundler)
    ledger.ports.provide(Vault, vault)
    ledger.ports.provide(Journal, journal)
