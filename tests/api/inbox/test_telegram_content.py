import pytest

from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only


def paragraph(text):
    return {"type": "paragraph", "text": text}


def test_a_rich_message_keeps_its_words_and_pictures_and_opens_a_case(api, channels, telegram):
    channels.bind("telegram", conversation="4711", account=api.account())
    link = {"type": "url", "text": "the video", "url": "https://v.example/1"}
    photo = [{"file_id": telegram.add_file(b"picture"), "width": 9, "height": 9}]
    blocks = [
        {"type": "heading", "size": 2, "text": "Complaint"},
        paragraph(["The oven is ", {"type": "bold", "text": ["broken ", "again"]}, ", see ", link]),
        {"type": "list", "items": [{"label": "1.", "blocks": [paragraph("We want a refund.")]}]},
        {"type": "table", "cells": [[{"text": "Day"}, {"text": "Lost"}], [{"text": "Mon"}, {"text": "40"}]]},
        {
            "type": "details",
            "summary": "More",
            "blocks": [{"type": "photo", "photo": photo, "caption": {"text": "Door"}}],
        },
    ]
    channels.telegram(None, rich_message={"blocks": blocks})
    api.work()
    [case] = [f"/cases/{one['id']}" for one in api.agent.get("/cases")["items"]]
    assert channels.on(case) == [
        "Complaint\nThe oven is broken again, see the video (https://v.example/1)\n1. We want a refund.\n"
        "Day | Lost\nMon | 40\nMore\nDoor"
    ]
    assert [file["name"] for file in api.agent.get(f"{case}/evidence")["items"]] == ["photo.jpg"]


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"location": {"latitude": 38.7, "longitude": -9.1}}, "[location: 38.7, -9.1]"),
        ({"contact": {"first_name": "Rui", "phone_number": "+351910000123"}}, "[contact: Rui +351910000123]"),
        ({"sticker": {"file_id": "s", "emoji": "😡"}}, "[sticker: 😡]"),
        ({"poll": {"question": "Stay?", "options": [{"text": "No"}]}}, "[poll: Stay?]\nNo"),
        ({"animation": {"file_id": "a"}}, ""),
    ],
)
def test_a_message_without_words_is_seen(channels, fields, text):
    channels.telegram(None, **fields)
    assert (channels.inbox(), channels.kept()) == ([text], [])


def test_a_file_that_is_temporarily_unavailable_is_asked_for_again(api, channels, telegram, clock):
    case = api.case()
    channels.telegram("CL-1", document={"file_id": telegram.add_file(b"E-17"), "file_name": "log.txt"})
    telegram.fail_download_next()
    api.work()
    clock.advance(minutes=1)
    api.work()
    assert [file["name"] for file in api.agent.get(f"{case}/evidence")["items"]] == ["log.txt"]
