import re

from api.settings import PREFIX
from tests.support.setting_names import settings_in_source
from tests.support.shared import ROOT

DOCS = ROOT / "docs"
ROWS = re.findall(r"^\| (`.*?) \|.*\((\S+?\.md)[^)]*\) \|$", (DOCS / "settings.md").read_text(), re.MULTILINE)
PAGE_OF = {name: page for names, page in ROWS for name in re.findall(r"`(\w+)`", names)}


def test_table_has_exactly_the_settings_that_the_source_reads():
    assert {name for name in PAGE_OF if not name.startswith("TEST_")} == settings_in_source()


def test_each_setting_is_on_the_page_that_its_row_names():
    def is_explained(name, text):
        return name in text or f"…_{name.partition('_')[2]}" in text

    assert [name for name, page in PAGE_OF.items() if not is_explained(name, (DOCS / page).read_text())] == []


def test_no_page_names_a_setting_that_does_not_exist():
    text = "".join(page.read_text() for page in [ROOT / "README.md", *DOCS.glob("*.md")])
    assert set(re.findall(rf"{PREFIX}([A-Z][A-Z0-9_]*[A-Z0-9])\b", text)) - set(PAGE_OF) == set()
