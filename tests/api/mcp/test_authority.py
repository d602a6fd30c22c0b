"""The stateful test of authority, with every move that has a tool made through it."""

import re
from contextlib import ExitStack
from uuid import uuid4

from tests.support.assistant import connected
from tests.support.authority_machine import AuthorityMachine, play
from tests.support.fixtures import sqlite_only


@sqlite_only
def test_random_calls_through_the_tools_never_issue_beyond_authority(api, clock, address):
    assistants = {}

    class ThroughTools(AuthorityMachine):
        def call(self, who, path, body=None, method="POST"):
            step = re.fullmatch("/cases/([^/]+)/compensations(?:/([^/]+)/issue)?", path)
            if step is None:
                return super().call(who, path, body, method)
            if step[2]:
                tool, arguments = "issue_compensation", {"compensation_id": step[2]}
            else:
                # Every other one is a retry.
                tool, arguments = (
                    "propose_compensation",
                    body | {"request_id": uuid4().hex if self.position % 2 else None},
                )
            if who not in assistants:
                assistants[who] = stack.enter_context(connected(address, getattr(api, who).token))
            result = assistants[who].result(tool, arguments | {"case": step[1]})
            self.seen[result.structured_content["code"] if result.is_error else tool] += 1
            self.every_event_was_within_authority()
            return None

        def judge(self, event):
            if event["type"] in ("case.compensation_proposed", "case.compensation_issued"):
                assert event["actor"]["channel"] == "mcp"
            super().judge(event)

    with ExitStack() as stack:
        seen = play(ThroughTools, api, clock)
    assert not seen["unavailable"]
    for outcome in ("case.compensation_issued", "case.escalation_approved", "forbidden", "not_approved"):
        assert seen[outcome], seen
