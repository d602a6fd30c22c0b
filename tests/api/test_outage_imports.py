"""Lists of outages, as people and status pages write them."""

import json

import pytest

from tests.support.fixtures import sqlite_only
from tests.support.imports import upload

CLEAN = "Outage ID,Start,End,Maintenance\nINC-1,2026-04-16 08:00 UTC,2026-04-16 10:00 UTC,no\n"
CLEAN += "MW-1,2026-04-19 01:00 UTC,2026-04-19 02:30 UTC,yes\n"


def stored(api, *fields):
    return [tuple(item[field] for field in fields) for item in api.agent.get("/outages")["items"]]


@sqlite_only
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Downtime in April\n\nINCIDENT;STARTED AT (UTC);DURATION (MIN);TYPE\n"
        "INC-1;16.04.2026 08:00;120;Outage\n\n"
        "MW-1;19.04.2026 01:00;90;Planned maintenance\n",
        "id,date,from,to,category\nINC-1,4/16/2026,08:00,10:00,Unplanned\n"
        "MW-1,4/19/2026,01:00,02:30,Scheduled\n",
        "id,started_at,minutes,planned\nINC-1,2026-04-16T08:00Z,120,FALSE\nMW-1,2026-04-19T01:00Z,90,TRUE\n",
        "编号,开始时间,恢复时间,类型\nINC-1,2026/4/16 8:00,2026/4/16 10:00,故障\n"
        "MW-1,2026/4/19 1:00,2026/4/19 2:30,计划维护\n",
    ],
)
def test_ordinary_lists_give_the_same_outages(api, text):
    assert upload(api.bridge, "outages", text)["imported"] == 2
    assert stored(api, "outage_id", "started_at", "ended_at", "excluded", "in_doubt") == [
        ("INC-1", "2026-04-16T08:00:00Z", "2026-04-16T10:00:00Z", False, False),
        ("MW-1", "2026-04-19T01:00:00Z", "2026-04-19T02:30:00Z", True, False),
    ]


def test_status_page_gives_incidents_and_maintenance_and_a_repeat_changes_nothing(api):
    def incident(id, impact, **more):
        times = {"created_at": "2026-04-06T08:20:00.000-07:00", "updated_at": "2026-04-07T00:00:00.000-07:00"}
        times |= {
            "started_at": "2026-04-06T08:00:00.000-07:00",
            "resolved_at": "2026-04-06T09:00:00.000-07:00",
        }
        updates = [{"id": "u1", "status": "resolved", "body": "Fixed.", "created_at": times["resolved_at"]}]
        plain = {"name": "Errors", "status": "resolved", "incident_updates": updates, "components": []}
        return {"id": id, "impact": impact} | times | plain | more

    window = {"scheduled_for": "2026-04-12T01:00:00.000Z", "scheduled_until": "2026-04-12T03:00:00.000Z"}
    window["resolved_at"] = "2026-04-12T03:00:20.000Z"
    page = {
        "page": {"id": "p", "name": "Status", "time_zone": "Etc/UTC"},
        "components": [
            {"id": "c1", "name": "API", "status": "operational", "created_at": "2020-01-01T00:00:00Z"}
        ],
        "incidents": [
            incident(
                "a1", "major", components=[{"id": "c1", "name": "API"}, {"id": "c2", "name": "Web, EU"}]
            ),
            incident("b2", "minor"),
            incident("c3", "none"),
        ],
        "scheduled_maintenances": [incident("d4", "maintenance", **window)],
    }
    result = upload(api.bridge, "outages", json.dumps(page))
    assert (result["imported"], result["rejected"]) == (4, [])
    assert stored(api, "outage_id", "started_at", "components", "excluded", "in_doubt") == [
        ("a1", "2026-04-06T08:00:00-07:00", ["API", "Web, EU"], False, False),
        ("b2", "2026-04-06T08:00:00-07:00", [], False, True),
        ("c3", "2026-04-06T08:00:00-07:00", [], False, True),
        ("d4", "2026-04-12T01:00:00Z", [], True, False),
    ]
    api.manager.post("/outages/b2", {"in_doubt": False, "reason": "It was down."}, method="PATCH")
    position = api.position
    assert upload(api.bridge, "outages", json.dumps(page))["unchanged"] == 4
    assert api.position == position


@sqlite_only
def test_bad_rows_get_their_number_and_cause_and_the_rest_upload(api):
    harbour = api.account()
    text = """Start,End,Customer,Error rate,Title
2026-04-06 08:00,2026-04-06 07:00,,,
2026-13-06 08:00,2026-13-06 09:00,,,
2026-04-07,2026-04-08,,,
2026-04-09 08:00,2026-04-09 09:00,Nobody Ltd,,
2026-04-10 08:00,2026-04-10 09:00,,12,
2026-04-11 08:00,2026-04-11 09:00,Harbour Bakeries,12%,Database maintenance
"""
    result = upload(api.bridge, "outages", text)
    causes = [
        "is before the outage started",
        "2026-13-06",
        "needs a time of day",
        "Nobody Ltd",
        "is not a share",
    ]
    for row, (rejection, cause) in enumerate(zip(result["rejected"], causes, strict=True), 2):
        assert (rejection["row"], cause in rejection["reason"]) == (row, True), rejection
    assert stored(api, "outage_id", "accounts", "error_rate", "excluded", "in_doubt") == [
        ("2026-04-11T08:00:00Z", [harbour], "0.12", False, True)
    ]


@sqlite_only
@pytest.mark.parametrize(
    ("headings", "cells", "start", "excluded", "in_doubt"),
    [
        ("Category", "Routine maintenance window", "08:00", True, False),
        ("Category", "Not maintenance", "08:00", False, False),
        ("Category", "Failed maintenance", "08:00", False, True),
        ("Category,Planned", "Maintenance,no", "08:00", False, False),
        ("Unplanned", "no", "08:00", True, False),
        ("Unplanned", "yes", "08:00", False, False),
        ("Planned start,Planned end", "2026-04-16 07:00,2026-04-16 09:58", "07:00", True, False),
        ("Planned start,Planned end", "2026-04-16 07:00,2026-04-16 09:00", "09:00", False, True),
        ("Affected customers", "All customers", "08:00", False, False),
    ],
)
def test_only_what_was_planned_is_maintenance(api, headings, cells, start, excluded, in_doubt):
    upload(api.bridge, "outages", f"Start,End,{headings}\n2026-04-16 08:00,2026-04-16 10:00,{cells}\n")
    assert stored(api, "started_at", "excluded", "in_doubt") == [
        (f"2026-04-16T{start}:00Z", excluded, in_doubt)
    ]


@sqlite_only
@pytest.mark.parametrize(("finished", "end"), [("10:00", "10:00"), ("07:00", "08:00"), ("", "16:00")])
def test_maintenance_that_is_done_early_ends_early(api, finished, end):
    done = finished and f"2026-04-16 {finished}"
    upload(
        api.bridge,
        "outages",
        f"Start,Planned start,Planned end,End\n,2026-04-16 08:00,2026-04-16 16:00,{done}\n",
    )
    assert stored(api, "ended_at", "excluded") == [(f"2026-04-16T{end}:00Z", True)]


@sqlite_only
def test_row_that_says_the_service_was_up_is_skipped(api):
    result = upload(
        api.bridge, "outages", "Start,End,Type\n2026-04-16 08:00,2026-04-16 10:00,Informational\n"
    )
    assert "row 2 was skipped: it says that the service was not down" in result["warnings"]
    assert stored(api, "outage_id") == []


@sqlite_only
def test_status_page_with_no_incident_imports_nothing(api):
    result = upload(api.bridge, "outages", json.dumps({"page": {"id": "p"}, "incidents": []}))
    assert (result["imported"], result["rejected"]) == (0, [])


@sqlite_only
def test_row_with_no_id_is_in_doubt_if_it_may_replace_one_of_an_earlier_list(api):
    def send(*components):
        rows = "".join(f"2026-04-16 08:00,2026-04-16 10:00,{each}\n" for each in components)
        upload(api.bridge, "outages", f"Start,End,Component\n{rows}")
        return stored(api, "components", "in_doubt")

    assert send("mail", "web") == send("mail", "web") == [(["mail"], False), (["web"], False)]
    assert send("mail", "shop") == send("mail", "shop") == [*send()[:2], (["shop"], True)]
