"""Who wrote a mail, and which words are theirs, going by the file alone."""

import pytest

from tests.support.evidence import messages, read

INES, DESK = "Ines Vogt <ines@pumps.example>", "desk@maker.example"
WORDS = "The pump leaks and we want it replaced."


def mail(body, subject="Pump", sender="tom@maker.example", **headers):
    given = {"From": sender, "To": DESK, "Subject": subject, "Content-Type": "text/plain; charset=utf-8"}
    given |= {name.replace("_", "-"): value for name, value in headers.items()}
    return "".join(f"{name}: {value}\n" for name, value in given.items()) + f"\n{body}"


def block(sender, date, to, subject, glue="\n"):
    return glue.join(
        [f"{sender}: {INES}", f"{to}: tom@maker.example", f"{date}: 2026-05-04 09:30", f"{subject}: Pump"]
    )


@pytest.mark.parametrize(
    ("subject", "forward"),
    [
        (
            "Fw: Pump",
            f"  ----- Forwarded Message ----- {block('From', 'Sent', 'To', 'Subject', '')}\n {WORDS}",
        ),
        (
            "Fw: Pump",
            f"----- Mensaje reenviado ----- {block('De', 'Enviado el', 'Para', 'Asunto', '')}\n{WORDS}",
        ),
        (
            "Pump",
            f"--- Weitergeleitete Nachricht ---\n{block('Von', 'Gesendet', 'An', 'Betreff', ' ')}\n{WORDS}",
        ),
        ("FW: Pump", f'On 2026-05-04 09:30, "Ines Vogt" <ines@pumps.example> wrote:\n\n    {WORDS}'),
        ("WG: Pump", f'Am 2026-05-04 09:30 schrieb "Ines Vogt" <ines@pumps.example>:\n\n    {WORDS}'),
        ("FW: Pump", f"Op 2026-05-04 09:30 heeft Ines Vogt <ines@pumps.example> geschreven:\n\n{WORDS}"),
        ("VB: Pump", f'Den 2026-05-04 09:30 skrev "Ines Vogt" <ines@pumps.example> följande:\n\n{WORDS}'),
        ("Fwd: Pump", f"On Mon, May 4, 2026 at 9:30 AM {INES} wrote:\n> {WORDS}"),
        ("Fwd: Pump", f"---- On Mon, 04 May 2026 09:30:00 +0000 {INES} wrote ----\n\n{WORDS}"),
        ("Fwd: Pump", f"--- Forwarded message ---\n{block('From', 'Date', 'To', 'Subject')}\n\n> {WORDS}"),
        ("Pump", f"-------- Original Message --------\n{block('From', 'Date', 'To', 'Subject')}\n\n{WORDS}"),
        ("For you", f"{block('From', 'Sent', 'To', 'Subject')}\n\n{WORDS}"),
        ("I: Pump", f"________________\n{block('Da', 'Inviato', 'A', 'Oggetto')}\n\n{WORDS}"),
        ("VS: Pump", f"{block('Fra', 'Sendt', 'Til', 'Emne')}\n\n{WORDS}"),
        ("PD: Pump", f"{block('Od', 'Wysłano', 'Do', 'Temat')}\n\n{WORDS}"),
        ("İLT: Pump", f"{block('Kimden', 'Tarih', 'Kime', 'Konu')}\n\n{WORDS}"),
        ("Re: Pump", f"Inizio messaggio inoltrato:\n\n{block('Da', 'Data', 'A', 'Oggetto')}\n\n{WORDS}"),
        (
            "Re: Pump",
            f"-------- Пересылаемое сообщение --------\n{block('От', 'Дата', 'Кому', 'Тема')}\n\n{WORDS}",
        ),
        (
            "Pump",
            f"---------- 전달된 메일 ----------\n{block('보낸사람', '날짜', '받는사람', '제목')}\n\n{WORDS}",
        ),
    ],
)
def test_forward_is_its_writers_whatever_the_program_and_language(subject, forward):
    note, original = messages(mail(f"Yours?\n\n{forward}", subject))
    assert (note.text, original.sender, original.text) == ("Yours?", "ines@pumps.example", WORDS)
    assert original.occurred_at.isoformat().startswith("2026-05-04T09:30")


@pytest.mark.parametrize(
    "history",
    [
        f"From: {DESK}\nSent: 2026-05-04 09:30\nSubject: Pump\n\n{WORDS}",
        f"---- On Mon, 04 May 2026 09:30:00 +0000 tom@maker.example wrote ----\n\n{WORDS}",
        f"Dne 4. 5. 2026 9:30, {DESK} napsal(a):\n{WORDS}",
    ],
)
@pytest.mark.parametrize("subject", ["Re: Pump", "VS: Pump", "Pump"])
def test_mail_that_goes_back_to_whom_it_quotes_is_no_forward(subject, history):
    assert [row.text for row in messages(mail(f"Fine.\n\n{history}", subject, INES))] == ["Fine."]


@pytest.mark.parametrize(
    ("sender", "headers", "writer"),
    [
        (f"Ines via Desk <{DESK}>", {"X_Original_From": INES}, "ines@pumps.example"),
        ("Ines Vogt via Help <help@lists.example>", {"Reply_To": "ines@pumps.example"}, "ines@pumps.example"),
        (
            "Shop <shop@maker.example>",
            {"Reply_To": INES, "Auto_Submitted": "auto-generated"},
            "ines@pumps.example",
        ),
        ("no-reply@forms.example", {"Reply_To": INES}, "ines@pumps.example"),
        (INES, {"Reply_To": "ines@home.example"}, "ines@pumps.example"),
        (
            INES,
            {"Reply_To": DESK, "List_Id": "<desk.maker.example>", "Precedence": "bulk"},
            "ines@pumps.example",
        ),
        ("tom@maker.example", {"Reply_To": "sales@maker.example"}, "tom@maker.example"),
    ],
)
def test_group_or_form_gives_way_to_the_writer(sender, headers, writer):
    [row] = messages(mail(WORDS, sender=sender, **headers))
    assert (row.sender, row.automatic) == (writer, False)


@pytest.mark.parametrize(
    ("subject", "headers", "is_automatic"),
    [
        ("Abwesend RE: Pump", {}, False),
        ("Undeliverable: my parcel", {}, False),
        ("Automatic reply: is that all I get?", {"In_Reply_To": "<1@maker.example>"}, False),
        ("退信：我的包裹", {}, False),
        ("Returned mail: twice now", {"Precedence": "bulk", "X_Original_From": "bo@alder.example"}, False),
        ("On holiday until June", {"Precedence": "bulk"}, True),
        ("Risposta automatica: Pump", {"X_Auto_Response_Suppress": "All"}, True),
        ("Absence of any answer", {"X_Auto_Response_Suppress": "DR, OOF, AutoReply"}, False),
        ("Out of office hours nobody answers", {}, False),
    ],
)
def test_subject_needs_a_second_sign(subject, headers, is_automatic):
    assert messages(mail(WORDS, subject, INES, **headers))[0].automatic is is_automatic


@pytest.mark.parametrize(
    ("subject", "attributes", "is_own"),
    [
        ("Re: Pump", 'style="margin: 0px 0px 0px 40px; border: none"', True),
        ("Re: Pump", 'dir="ltr" style="MARGIN-RIGHT: 0px"', True),
        ("Pump", "", True),
        ("Re: Pump", 'type="cite" style="margin: 0"', False),
        ("Re: Pump", 'style="border-left:1px #ccc solid"', False),
    ],
)
def test_indent_is_no_quotation(subject, attributes, is_own):
    page = f"<p>Hello</p><blockquote {attributes}>{WORDS}</blockquote><p>Ines</p>"
    [row] = messages(mail(page, subject, INES, Content_Type="text/html"))
    assert (WORDS in row.text, WORDS in (row.quoted or "")) == (is_own, not is_own)


def test_answers_in_the_history_are_taken_if_tagged_and_else_warned_of():
    history = f"From: {DESK}\nSent: 2026-05-04 09:30\nSubject: Pump\n\nIs it dry?\n"
    tagged, plain = (
        read(mail(f"See inline.\n\n{history}{tag}{WORDS}", "RE: Pump", INES)) for tag in ("[IV] ", "")
    )
    assert (tagged.rows[0].value.text, tagged.warnings) == (f"See inline.\n[IV] {WORDS}", ())
    assert "answers may have been typed" in plain.warnings[0]
