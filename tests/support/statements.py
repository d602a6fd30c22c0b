"""Shows what a ledger asks its database."""

from sqlalchemy import event


def statements_of(ledger):
    """A list that takes in each statement from now on."""
    seen = []
    event.listen(ledger.store.engine, "before_cursor_execute", lambda *asked: seen.append(asked[2]))
    return seen
