"""The headings of a complaints register, and of the CFPB's export and API."""


def _dated(*events: str) -> str:
    """A register says "Date closed", "Closed date", "Complaint closed on" and so on."""
    forms: tuple[str, ...] = (
        "date {}",
        "{} date",
        "date of {}",
        "{} on",
        "{} at",
        "{} dt",
        "date complaint {}",
    )
    forms += ("date case {}", "case {} date", "case {}")
    forms += ("complaint {} date", "complaint {} on", "{} date time", "complaint {}", "{}")
    return ", ".join(form.format(event) for event in events for form in forms)


def _of_customer(*details: str) -> str:
    owners = ("customer", "complainant", "complainants", "consumer", "client", "contact", "member", "")
    return ", ".join(f"{owner} {detail}" for detail in details for owner in owners)


COMPLAINT_HEADINGS = {
    "complaint_id": """~ complaint id, complaint reference, complaint ref, complaint number, complaint no,
        complaint reference number, complaint ref no, complaint identifier, complaint unique identifier,
        case reference, case ref, case id, case number, case no, our ref, our reference, reference number,
        reference no, ref no, ref number, reference, ref, idr reference, urn, key, id, complaint key, number,
        no, 投诉编号, 投诉单号, 编号, número de reclamación, referencia""",
    "account": """~ customer name, complainant name, complainants name, name of complainant, consumer name,
        client name, name of customer, customer full name, member name, policyholder name, account holder,
        complainant, customer, consumer, client, policyholder, member, full name, name, account name, account,
        投诉人, 客户名称, 客户姓名, 客户, 姓名, cliente, reclamante""",
    "first_name": f"~ {_of_customer('first name', 'forename', 'given name')}",
    "last_name": f"~ {_of_customer('last name', 'surname', 'family name')}",
    "company": "~ company name, company, organisation, organization, business name, 公司, empresa",
    "account_external_id": f"""~ account external id, {_of_customer("id").rpartition(",")[0]},
        customer number,
        customer no, customer ref, customer reference, client ref, client reference, client number,
        member number, account id, account number, account no, 客户编号""",
    "account_email": f"""~ account email, {_of_customer("email", "email address")}, contact details, contact,
        customer contact, complainant contact, 邮箱, 联系方式, correo, correo electrónico""",
    "account_phone": f"""~ account phone, {_of_customer("phone", "phone number", "telephone", "mobile")},
        {_of_customer("tel")},
        telephone number, mobile number, phone no, tel no, contact number, contact no,
        contact details, contact, customer contact, complainant contact, 电话, 联系电话, 手机,
        联系方式, teléfono""",
    "postcode": f"~ {_of_customer('postcode', 'postal code', 'zip code', 'zip')}, 邮编, código postal",
    "product": """~ product, product name, product service, product or service, product type,
        product category, product group, product line, service, line of business, 产品, producto""",
    "title": """~ title, subject, complaint title, summary, complaint summary, summary of complaint,
        标题, 主题""",
    "text": """~ text, consumer complaint narrative, complaint what happened, narrative, description,
        complaint description, description of complaint, complaint details, details of complaint, details,
        complaint, 投诉内容, 描述, descripción""",
    "cause": """~ root cause, cause, root cause category, complaint cause, cause of complaint, primary cause,
        issue, complaint issue, complaint reason, reason for complaint, reason, complaint category, category,
        complaint type, type of complaint, nature of complaint, 原因, 根本原因, 投诉原因, causa, motivo""",
    "tags": "~ tags, tag, labels, 标签",
    "received_at": f"""~ {_dated("received", "receipt", "recd", "rcvd", "raised", "opened", "made")},
        {_dated("logged")},
        date of complaint, complaint date, open date, {_dated("created")}, date, 受理日期, 受理时间, 收到日期,
        投诉日期, 投诉时间, fecha de recepción""",
    "forwarded_at": "~ forwarded at, date sent to company",
    "held_at": f"""~ held at, {_dated("holding response", "holding response sent", "holding letter")},
        {_dated("holding letter sent")}""",
    "responded_at": f"""~ {_dated("final response", "final response sent", "final response issued", "frl")},
        {_dated("final response letter", "frl sent", "frl issued", "idr response")}, responded at""",
    "closed_at": f"""~ {_dated("closed", "closure", "closing", "resolved")}, close date, resolution date,
        date of resolution, {_dated("completed", "finalised", "finalized")}, completion date,
        结案日期, 结案时间,
        关闭日期, 办结日期, fecha de cierre""",
    "status": "~ status, complaint status, case status, current status, open closed, 状态, estado",
    "outcome": """~ outcome, complaint outcome, final outcome, outcome of complaint, decision, final decision,
        company response to consumer, company response, upheld, upheld yn, complaint upheld,
        upheld not upheld, upheld rejected, result, finding, determination,
        处理结果, 结果, 结论, resultado""",
    "timely": "~ timely, timely response",
    "redress": """~ redress, redress paid, redress amount, total redress, total redress paid,
        amount of redress,
        redress amount paid, redress value, financial redress, compensation, compensation paid,
        compensation amount, total compensation, monetary remedy, monetary compensation,
        monetary relief,
        amount paid, redress offered, goodwill, goodwill paid, goodwill payment, 赔偿金额,
        补偿金额, 赔偿, compensación""",
    "unit": "~ unit, currency, currency code, redress currency, ccy, 币种, moneda",
    "vulnerable": """~ vulnerable, vulnerable customer, customer vulnerable, is vulnerable, vulnerable yn,
        vulnerable customer yn, vulnerable consumer, vulnerable client, vulnerability, vulnerability flag,
        vulnerable flag, vulnerable customer flag, vulnerability identified, customer vulnerability""",
    "referred": "~ referred, "
    + ", ".join(
        form.format(name)
        for form in (
            "referred to {}",
            "referred to the {}",
            "{} referral",
            "{} referred",
            "escalated to {}",
            "{}",
        )
        for name in ("ombudsman", "financial ombudsman", "fos", "afca", "edr")
    ),
    "referred_at": "~ referred at, date referred, referral date, "
    + _dated(*(f"referred to {name}" for name in ("ombudsman", "fos", "afca")), "fos referral")
    + ", ombudsman referral date, fos date, ombudsman date",
    "timezone": "~ time zone, tz, 时区, zona horaria",
}
