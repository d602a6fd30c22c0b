"""Nothing that is declared is left out of its list."""

import subprocess
import sys

import pytest

from application import registry
from application.jobs import JobKind
from application.ledger.transaction import Reaction
from domain.events import EVENT_TYPES
from domain.streams import STREAM_KINDS
from projections.indexing import Index, metadata
from tests.support.shared import ROOT
from tests.support.source import instances_in, modules_in


@pytest.mark.parametrize(
    ("package", "kind", "listed"),
    [
        ("projections", Index, registry.INDEXES),
        ("application", Reaction, registry.REACTIONS),
        ("application", JobKind, registry.JOBS),
    ],
    ids=["indexes", "reactions", "jobs"],
)
def test_each_is_listed_once(package, kind, listed):
    declared = instances_in(package, kind)
    assert declared
    assert [one for one in declared if listed.count(one) != 1] == []


def test_no_two_jobs_share_a_name():
    assert len({job.name for job in registry.JOBS}) == len(registry.JOBS)


def test_the_registry_alone_makes_every_event_aggregate_and_table_known():
    modules_in("domain")
    modules_in("projections")
    script = """
import application.registry
from domain.events import EVENT_TYPES
from domain.streams import STREAM_KINDS
from projections.indexing import metadata
print(*EVENT_TYPES, *STREAM_KINDS, *metadata.tables)
"""
    known = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert {*EVENT_TYPES, *STREAM_KINDS, *metadata.tables} - set(known.split()) == set()
