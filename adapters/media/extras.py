"""The optional extras, and why a slow reader may not run."""

from dataclasses import dataclass
from importlib.util import find_spec

from application.readers.ports import ReadOptions


class NotRead(Exception):
    """Nothing is wrong with the file. The message says what would get it read."""

    def __init__(self, message: str, *, deferred: bool = False) -> None:
        super().__init__(message)
        self.deferred = deferred


@dataclass(frozen=True)
class Extra:
    name: str
    purpose: str
    modules: tuple[str, ...]

    @property
    def installed(self) -> bool:
        return all(find_spec(module) for module in self.modules)

    def require(self, options: ReadOptions) -> None:
        if not self.installed:
            raise NotRead(
                f"{self.purpose} needs the `{self.name}` extra; in Caseledger's checkout, "
                f'run `make install-all` or `pip install ".[{self.name}]"`'
            )
        if not options.media:
            raise NotRead(f"{self.purpose} is slow, so it is left to the worker", deferred=True)
