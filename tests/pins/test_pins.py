from difflib import unified_diff

import pytest

from tests.pins.surfaces import RECORDED, SURFACES, text_of


@pytest.mark.parametrize("name", SURFACES)
def test_it_is_as_recorded(name):
    recorded = (RECORDED / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    changes = "\n".join(
        unified_diff(recorded, text_of(name).splitlines(), "recorded", "now", n=1, lineterm="")
    )
    assert not changes, f"{changes}\nIf this is meant, run `python -m tests.pins.record`."
