"""The kinds of refusal. Each rule subclasses one, and the subclass's name gives its stable code."""

import re
from typing import ClassVar

from pydantic import ValidationError


class Refusal(Exception):
    """The message names the cause and the way forward. It may quote users, so only `code` is logged."""

    code: ClassVar[str] = "refused"

    def __init_subclass__(cls) -> None:
        cls.code = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()


class InvalidInput(Refusal):
    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.field = field
        self.reason = message


class RuleBroken(Refusal):
    """The request is well formed, but a business rule says no."""


class NotFound(Refusal):
    pass


class Unauthenticated(Refusal):
    pass


class Forbidden(Refusal):
    pass


class StaleVersion(Refusal):
    pass


class TooLarge(Refusal):
    pass


class Unavailable(Refusal):
    """Nothing is wrong with the request; the same one may work later."""


def explain(error: ValidationError) -> str:
    """One line that names each bad field and its cause."""
    causes = []
    for problem in error.errors(include_url=False):
        field = ".".join(str(step) for step in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        causes.append(f"{field}: {message}" if field else message)
    return "; ".join(causes)
