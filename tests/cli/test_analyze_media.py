"""Whole cases, with the real OCR and speech models."""

import csv
from functools import cache

import pytest

from adapters.media import ocr, speech
from tests.cli.test_analyze import DAY_1, DAY_2, P2
from tests.support.fixtures import sqlite_only
from tests.support.folders import Folder, Outputs
from tests.support.shared import CASES, needs_shared

pytestmark = [
    pytest.mark.media,
    pytest.mark.skipif(not (ocr.EXTRA.installed and speech.EXTRA.installed), reason="an extra is absent"),
    needs_shared,
    sqlite_only,
]
XR500 = CASES / "xr500"
# The tests share their files, so each model works on one only once.
_TRANSCRIBE, _READ_PHOTO = cache(speech.transcribe), cache(ocr.read_photo)


@pytest.fixture(autouse=True)
def remembering_models(monkeypatch):
    monkeypatch.setattr(speech, "transcribe", _TRANSCRIBE)
    monkeypatch.setattr(ocr, "read_photo", _READ_PHOTO)


@pytest.fixture
def analyze(cli, tmp_path):
    def run(folder, day=1):
        as_of = f"2026-03-{23 + day}T09:00:00+08:00"
        cli("analyze", folder, "--case", "xr500", "--as-of", as_of, "--out", "out")
        return Outputs(tmp_path / "out")

    return run


def keep(path, row=lambda _: True, column=lambda _: True):
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(filter(column, rows[0])), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(filter(row, rows))


def test_pdf_photo_and_call_alone_give_the_findings_and_the_proposal_confirms_the_terms(analyze, tmp_path):
    folder = Folder(tmp_path / "day1", XR500 / "day1").without("contract_terms.yaml")
    keep(folder.path / "customer_crm.csv", column=lambda name: name != "Channel")
    keep(folder.path / "messages.csv", row=lambda row: row["party"] != "management")

    proposed = analyze(folder)
    assert (proposed.types, proposed.credit) == (DAY_1, [(P2, 2, 1200, "pending_legal")])
    sources = {row["finding_type"]: row["evidence_source"] for row in proposed.findings}
    assert "sla_contract.pdf" in sources["sla_exemption_clause"]
    assert "customer_defect_photo_1.jpg" in sources["non_authorized_channel"]
    assert sources["sales_overcommit"].startswith("customer_call.mp3; Suggested by the reader")
    assert "unconfirmed" in proposed.sla[0]["note"]

    (tmp_path / "out" / "contract_terms.proposed.yaml").rename(folder.path / "terms.yaml")
    confirmed = analyze(folder)
    assert (confirmed.types, confirmed.credit) == (proposed.types, proposed.credit)
    assert "unconfirmed" not in confirmed.sla[0]["note"]

    ruled = analyze(XR500 / "day2", day=2)
    assert (ruled.types, ruled.credit) == (DAY_2, [(P2, 2, 1200, "no")])


def test_reading_the_photos_and_the_call_adds_no_finding_to_the_full_folders(analyze):
    first, second = (analyze(XR500 / f"day{day}", day) for day in (1, 2))
    assert (first.types, first.credit) == (DAY_1, [(P2, 2, 1200, "pending_legal")])
    assert (second.types, second.credit) == (DAY_2, [(P2, 2, 1200, "no")])
    assert [len(first.findings), len(second.findings)] == [7, 10]
    assert "customer_call.mp3" in " ".join(row["evidence_source"] for row in first.findings)


def test_uploaded_photo_is_read_by_the_worker(api):
    case = api.case()
    api.ticket(case)
    photo = (XR500 / "day1" / "customer_defect_photo_1.jpg").read_bytes()
    api.agent.post(f"{case}/evidence", files={"file": ("photo.jpg", photo)})
    assert api.agent.get(f"{case}/sla")["rows"][0]["exemption_applies"] == "no"
    api.work()
    assert api.agent.get(f"{case}/sla")["rows"][0]["exemption_applies"] == "pending_legal"
