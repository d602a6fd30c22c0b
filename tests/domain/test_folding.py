import pytest

from application.registry import register_all
from domain import streams
from domain.events import EVENT_TYPES, Entry

register_all()


class Untouchable:
    def __getattr__(self, name):
        raise AssertionError(f"reads {name}")

    def __setattr__(self, name, value):
        raise AssertionError(f"sets {name}")


@pytest.mark.parametrize("apply", streams._CONCERNS, ids=lambda apply: apply.__qualname__)
def test_an_apply_does_nothing_with_the_events_that_a_replay_spares_it(apply):
    spared = [kind for kind in EVENT_TYPES.values() if not streams._CONCERNS[apply][kind]]
    assert 0 < len(spared) < len(EVENT_TYPES)
    for kind in spared:
        apply(Untouchable(), Entry(None, 1, kind.model_construct(), None, None))
