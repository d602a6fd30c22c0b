import json
import shutil

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from tests.support.fixtures import sqlite_only
from tests.support.seeded import TICKETS, document, ids_for, operations, seed
from tests.support.serving import serving


@pytest.fixture
def more_settings():
    return {"FEED_ALLOWED_HOSTS": "127.0.0.1"}


def responses(operation):
    shared = document()["components"]["responses"]
    for status, response in operation.spec["responses"].items():
        yield status, shared[response["$ref"].rpartition("/")[2]] if "$ref" in response else response


def faults(instance, schema):
    schema = schema | {"components": document()["components"]}
    validator = Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)
    return [f"{error.json_path}: {error.message[:150]}" for error in validator.iter_errors(instance)]


def test_the_document_is_valid_and_has_no_keyword_or_name_of_pydantics():
    validate(document())
    text = json.dumps(document())
    assert [key for key in ('"gt":', '"ge":', '"lt":', '"le":', "application__") if key in text] == []
    assert faults({"amount": 0, "unit": "USD"}, {"$ref": "#/components/schemas/Money-Input"})


def test_every_operation_has_an_id_of_its_own_words_and_problems():
    assert len({operation.id for operation in operations()}) == len(operations())
    for operation in operations():
        assert operation.spec["summary"], operation.id
        assert not operation.spec["description"].startswith("Roles"), operation.id
        problems = {status: list(r["content"]) for status, r in responses(operation) if status >= "400"}
        assert all(kinds == ["application/problem+json"] for kinds in problems.values()), operation.id
        assert not operation.path.startswith("/v1") or {"401", "429", "503"} <= set(problems), operation.id


def test_a_dry_run_is_documented_as_200():
    trials = [o for o in operations() if any(p["name"] == "dry_run" for p in o.spec.get("parameters", ()))]
    assert trials
    assert [operation.id for operation in trials if "200" not in operation.spec["responses"]] == []


def test_every_request_and_response_has_an_example_that_fits_its_schema():
    wrong = set()
    for operation in operations():
        contents = [operation.content, *(response["content"] for _, response in responses(operation))]
        for content in (content for by_type in contents for content in by_type.values()):
            wrong |= {(operation.id, fault) for fault in faults(content["example"], content["schema"])}
    assert sorted(wrong) == []


@sqlite_only
def test_the_server_takes_every_example_and_sends_an_etag_only_where_documented(api, receiver):
    wrong, everyone = [], api.person("Everyone", "manager", "legal", "auditor", "admin", "bridge")
    ids = seed(api, receiver.url) | {"owner_id": everyone.id}
    by_invoice = {"invoiced_in": "EUR", "other_credits": [{"clause": "9.2", "quote": "As is fair."}]}
    invoiced = {"account_id": api.account("By Invoice", by_invoice)}
    contract = b"Agreement\n\nThe Service will be available 99.5% of each month."
    documented = {"account_id": api.account("With A Contract", None)}
    everyone.post(
        f"/accounts/{documented['account_id']}/contracts/upload", files={"file": ("a.txt", contract)}
    )
    apart = {
        "suggest_term": documented,
        "enter_invoice": invoiced,
        "enter_amount": invoiced,
        "record_terms": {"account_id": api.account("No Terms Yet", None)},
        "merge_case": {"case_id": ids["other_id"]},
    }
    for operation in sorted(operations(), key=lambda operation: operation.method != "GET"):
        if operation.id == "stream_events":
            continue
        options = {"json": operation.example_with(ids)}
        if operation.is_upload:
            options = {"files": {"file": ("tickets.csv", TICKETS)}}
        elif "subscriptions" in operation.path and "url" in (operation.example or ()):
            options["json"] |= {"url": receiver.url}
        answer = operation.ask(
            everyone, ids_for(operation.path, ids) | apart.get(operation.id, {}), **options
        )
        response = dict(responses(operation))[str(answer.status_code)]
        if "etag" in answer.headers and "ETag" not in response.get("headers", ()):
            wrong.append((operation.id, "ETag"))
        if answer.status_code == 422 and operation.example is not None:
            wrong.append((operation.id, answer.json()["detail"]))
        if "json" in (media_type := answer.headers["content-type"]):
            schema = response["content"][media_type]["schema"]
            wrong += [(operation.id, fault) for fault in faults(answer.json(), schema)]
    assert not wrong, "\n".join(map(str, wrong))


@sqlite_only
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_reference_renders_in_a_browser_from_this_server_alone(ledger):
    from playwright.sync_api import sync_playwright

    with serving(ledger) as origin, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        outside = []
        page.route(lambda url: not url.startswith(origin), lambda route: outside.append(route.abort()))
        page.goto(f"{origin}/docs#/Cases/open_case")
        page.get_by_text("Ovens lose heat during").first.wait_for(timeout=90_000)
        assert (page.locator(".errors-wrapper").count(), outside) == (0, [])
