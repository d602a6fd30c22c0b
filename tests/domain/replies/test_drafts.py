"""Model-labelled drafts, one a line in drafts/*.txt, under headings of the form `# situation: problems`."""

from pathlib import Path

import pytest

from domain.money import Money
from domain.replies.checks import Standing, check_reply
from domain.replies.kinds import ReplyKind
from domain.replies.rules import ReplyRules

LIMITS = tuple(Money(amount=500, unit=unit) for unit in ("points", "USD", "CNY"))
GRANTS = (Money(amount=1200, unit="USD"), Money(amount=300, unit="CNY"))
REFUND = {"refund"}
SITUATIONS = {
    "nothing": Standing(limits=LIMITS),
    "public": Standing(limits=LIMITS, approved=GRANTS),
    "confirmed": Standing(fault_confirmed=True),
    "escalated": Standing(
        limits=LIMITS, escalated=(Money(amount=5000, unit="points"),), escalation_open=True
    ),
    "question": Standing(escalation_open=True),
    "approved": Standing(limits=LIMITS, approved=GRANTS, granted_as=REFUND),
    "issued": Standing(limits=LIMITS, issued=GRANTS, granted_as=REFUND, issued_as=REFUND),
    "goodwill": Standing(approved=(Money(amount=5, unit="USD"),)),
    "replacement": Standing(remedies=("replacement",)),
}


def drafts():
    for path in sorted(Path(__file__).with_name("drafts").glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if line.startswith("# "):
                situation, _, codes = line[2:].partition(":")
            elif line:
                yield pytest.param(
                    situation, line.replace("\\n", "\n"), codes.split(), id=f"{path.stem}:{number}"
                )


@pytest.mark.parametrize(("situation", "text", "expected"), list(drafts()))
def test_draft_gets_exactly_its_problems(situation, text, expected):
    standing = SITUATIONS[situation]
    problems = check_reply(text, ReplyKind.GENERAL, ReplyRules(), standing, public=situation == "public")
    assert [problem.code for problem in problems] == expected
    assert all(problem.quote.rstrip("…") in text for problem in problems)
