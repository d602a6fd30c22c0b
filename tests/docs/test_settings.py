import re

from api.settings import PREFIX
from tests.docs.pages import PAGES
from tests.support.setting_names import settings_in_source
from tests.support.shared import ROOT

ROWS = re.findall(r"^\| (`.*?) \| \S.* \|$", PAGES["settings.md"], re.MULTILINE)
EXPLAINED = [name for names in ROWS for name in re.findall(r"`(\w+)`", names)]


def test_each_setting_that_the_source_reads_is_explained_once():
    assert sorted(EXPLAINED) == sorted(settings_in_source())


def test_no_page_names_a_setting_that_does_not_exist():
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("*.py"))
    named = set(re.findall(rf"{PREFIX}([A-Z][A-Z0-9_]*[A-Z0-9])\b", "".join(PAGES.values())))
    for_tests = {name for name in named if name.startswith("TEST_") and name in tests}
    assert named - for_tests - set(EXPLAINED) == set()
