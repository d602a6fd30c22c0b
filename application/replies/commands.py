"""Commands that answer with the reply as they left it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate, ParamSpec

from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, UseCase, command
from application.replies.reading_ahead import Reader, WordingChanged
from application.replies.views import ReplyView, reply_view
from domain.actors import Role
from domain.refusals import Refusal
from domain.replies.reply import Reply

P = ParamSpec("P")

_TRIES = 3


def reply_command(
    *roles: Role,
) -> Callable[[Callable[Concatenate[Transaction, P], Receipt]], UseCase[P, ReplyView]]:
    """For one that reads no wording."""

    def decorate(function: Callable[Concatenate[Transaction, P], Receipt]) -> UseCase[P, ReplyView]:
        write = command(*roles, area="reply")(function)

        def run(call: Call, /, *args: P.args, **kwargs: P.kwargs) -> ReplyView:
            return _view(call, write(call, *args, **kwargs), Reader())

        return UseCase(roles, run, function, "reply")

    return decorate


def reading_command(
    *roles: Role, ahead: Callable[Concatenate[Reading, Reader, P], object]
) -> Callable[[Callable[Concatenate[Transaction, Reader, P], Receipt]], UseCase[P, ReplyView]]:
    """`ahead` gets the same arguments before the lock is taken, and reads what the command needs."""

    def decorate(function: Callable[Concatenate[Transaction, Reader, P], Receipt]) -> UseCase[P, ReplyView]:
        write = command(*roles, area="reply")(function)

        def attempt(call: Call, /, *args: P.args, **kwargs: P.kwargs) -> ReplyView:
            reader = Reader()
            # The command meets the same refusal in its turn, unless it is a retry that has its answer.
            with call.ledger.reading(call.caller) as ledger, suppress(Refusal):
                ahead(ledger, reader, *args, **kwargs)
            with reader.locked():
                receipt = write(call, reader, *args, **kwargs)
            return _view(call, receipt, reader)

        def run(call: Call, /, *args: P.args, **kwargs: P.kwargs) -> ReplyView:
            for _ in range(_TRIES - 1):
                with suppress(WordingChanged):
                    return attempt(call, *args, **kwargs)
            return attempt(call, *args, **kwargs)

        return UseCase(roles, run, function, "reply")

    return decorate


def _view(call: Call, receipt: Receipt, reader: Reader) -> ReplyView:
    """Read afterwards, so that no customer's text is kept among the answers to retries."""
    with call.ledger.reading(call.caller, receipt.position) as ledger:
        view = reply_view(ledger, reader, ledger.get(Reply, receipt.id))
    return view.model_copy(update={"position": receipt.position, "erased": receipt.erased})
