"""What one command is told, once the group that it ran in has ended."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from adapters.ledger.failures import DatabaseUnavailable, translating
from adapters.ledger.group import Batch, Group
from application.ledger.ports import RunAgain


class Participation:
    """Its owner holds back any error of the command, passes the turn on, and only then calls `conclude`."""

    def __init__(self) -> None:
        self.has_run = False
        self._batch: Batch | None = None
        self._error: BaseException | None = None
        self._broke_the_group = False

    def on_its_own(self, group: Group) -> AbstractContextManager[None]:
        return self._noting_any_error(group, group.command())

    def in_batch(self, group: Group) -> AbstractContextManager[None]:
        return self._noting_any_error(group, group.batched_command())

    def conclude(self, group: Group, ended_it: bool) -> None:
        """Waits for the commit. Returns only if the command succeeded and is committed."""
        failure = group.outcome()
        was_interrupted = not isinstance(self._error, Exception | None)
        if self._batch and self._batch.is_undone and not was_interrupted:
            raise RunAgain
        # A refusal may rest on what an earlier command wrote, so it stands only if that was committed.
        if self._error and (failure is None or self._broke_the_group):
            raise self._error
        own_commit_failed = ended_it and not group.is_broken
        if failure and own_commit_failed:
            raise failure
        if failure:
            raise DatabaseUnavailable("The database did not confirm the commit. Try again.") from None

    @contextmanager
    def _noting_any_error(
        self, group: Group, command: AbstractContextManager[Batch | None]
    ) -> Iterator[None]:
        self.has_run = True
        try:
            with translating(), command as self._batch:
                yield
        except BaseException as error:
            self._error, self._broke_the_group = error, group.is_broken
            raise
