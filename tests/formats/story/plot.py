"""A dairy's chillers fail. The story goes on until every type of event has been recorded."""

from tests.formats.story import casework, channels, complaint, money, oversight, regulated

CHAPTERS = (
    complaint.staff_and_policy,
    complaint.contract,
    complaint.first_day,
    channels.messages_arrive,
    complaint.findings_and_guidance,
    money.books,
    money.compensation,
    money.open_points,
    money.suggested_terms,
    casework.corrections,
    casework.deadlines,
    regulated.register,
    casework.duplicates,
    channels.replies,
    channels.briefings,
    channels.feeds,
    oversight.oversight,
    oversight.erasure,
    oversight.unfinished_work,
)


def play(stage):
    for chapter in CHAPTERS:
        chapter(stage)
        stage.wait(minutes=1)
    stage.last_position = stage.api.position
