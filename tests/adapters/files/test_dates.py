from datetime import datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.tables.dates import written_moment


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("May 4th, 2026", "2026-05-04"),
        ("4 de mayo de 2026", "2026-05-04"),
        ("04-MAY-26", "2026-05-04"),
        ("14.05.2026", "2026-05-14"),
        ("5/14/26 12:05 AM", "2026-05-14T00:05:00"),
        ("Monday, May 4, 2026 at 2:30 p.m. PDT", "2026-05-04T14:30:00-07:00"),
        ("May 4, 2026 at 2:30:10 PM GMT+8", "2026-05-04T14:30:10+08:00"),
        ("2026年5月4日(星期一) 下午2:30", "2026-05-04T14:30:00"),
        ("Mon May  4 09:30:00 2026", "2026-05-04T09:30:00"),
        ("Mon, 4 May 2026 09:30:00 GMT", "2026-05-04T09:30:00+00:00"),
        ("Mon, 4 May 2026 09:30:00 -0000", "2026-05-04T09:30:00+00:00"),
        ("Mon, May 4, 2026 at 2:30\u202fPM", "2026-05-04T14:30:00"),
        ("2026-05-04 09:30 UTC", "2026-05-04T09:30:00+00:00"),
        ("4 May 2026 09:30 CST", "2026-05-04T09:30:00"),
    ],
)
def test_unambiguous_spellings_are_read(text, moment):
    assert written_moment(text).isoformat() == moment


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("04/05/2026", "day first or month first"),
        ("31 April 2026", "exists"),
        ("May 2026", "not a date"),
        ("May 4, 9:30", "not a date"),
    ],
)
def test_a_date_is_never_guessed(text, cause):
    with pytest.raises(ValueError, match=cause):
        written_moment(text)


@given(st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1)), st.integers(-48, 56))
def test_mail_dates_keep_their_instant_and_offset(local, quarters):
    moment = local.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert written_moment(format_datetime(moment)).isoformat() == moment.isoformat()
