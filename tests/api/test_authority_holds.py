"""Authority holds under random calls, and under simultaneous ones."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Barrier

import httpx
import pytest

from tests.support import red_lines
from tests.support.authority_machine import AuthorityMachine, play
from tests.support.compensation import issued, pay, proposal, step
from tests.support.fixtures import postgres_only, sqlite_only
from tests.support.red_lines_oracle import OverTheCap, PaidOnOwnWord, RulingShed

# Set it higher for a longer search.
SEEDS = range(int(os.environ.get("AUTHORITY_GAMES", "4")))


@sqlite_only
def test_random_calls_never_issue_beyond_authority_or_pay_a_breach_twice(api, clock):
    seen = play(AuthorityMachine, api, clock)
    for outcome in ("case.compensation_issued", "case.escalation_approved", "forbidden", "not_approved"):
        assert seen[outcome], seen


@sqlite_only
def test_no_trick_gets_one_person_past_a_limit_a_cap_or_a_ruling(api, clock):
    seen = red_lines.play(api, clock, SEEDS)
    outcomes = ["issued", "seconded", "ruled", "accounts merged", "needs_second_person", "probable_duplicate"]
    for outcome in (*outcomes, "unverified_ticket", "unverified_terms", "over_limit_together", "over_budget"):
        assert seen[outcome], seen


@sqlite_only
@pytest.mark.parametrize(
    ("rule", "nothing", "found"),
    [
        ("application.compensation.authority.own_word", lambda *_: iter(()), (PaidOnOwnWord, OverTheCap)),
        ("projections.rulings.Rulings.exclusion_states", lambda *_: {}, RulingShed),
    ],
    ids=["own word", "rulings"],
)
def test_the_games_notice_when_a_rule_is_taken_out(api, clock, monkeypatch, rule, nothing, found):
    monkeypatch.setattr(rule, nothing)
    with pytest.raises(found):
        red_lines.play(api, clock, SEEDS)


@contextmanager
def two_servers():
    command = [sys.executable, "-m", "api.cli", "serve", "--port", "0", "--no-worker"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with ExitStack() as stack:
        servers = []
        for _ in range(2):
            server = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)
            stack.enter_context(server)
            stack.callback(server.terminate)
            servers.append(server)
        yield [next(line for line in s.stderr if line.startswith("Serving on")).split()[-1] for s in servers]


def at_once(addresses, token, requests):
    barrier = Barrier(len(requests))

    def send(number, request):
        headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": f"{request[0]}{number}"}
        barrier.wait(60)
        return client.post(f"{addresses[number % 2]}/v1{request[0]}", json=request[1], headers=headers)

    with httpx.Client(trust_env=False, timeout=60) as client, ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(send, range(len(requests)), requests))


@postgres_only
def test_ten_simultaneous_proposals_over_two_processes_approve_one_which_is_issued_once(api):
    account = api.account(terms=None)
    pay(api.bridge, account, amount="9000")
    cases = [api.case(account) for _ in range(5)] * 2
    # Refunds, so that the limit alone is what stops the other nine.
    body = proposal(500, basis="refund", payment_id="INV-1")
    with two_servers() as addresses:
        answers = at_once(addresses, api.agent.token, [(f"{case}/compensations", body) for case in cases])
        statuses = [answer.json()["status"] for answer in answers]
        assert sorted(statuses) == ["approved"] + ["escalated"] * 9

        winner = statuses.index("approved")
        path = step(cases[winner], answers[winner].json(), "issue")
        answers = at_once(addresses, api.agent.token, [(path, {})] * 10)
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 9
    assert issued(api, account) == {"USD": "500.00"}
