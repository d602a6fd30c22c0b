"""The headings that name each field, best first.

Letter case, accents, spaces and punctuation do not matter. Headings before `~` suggest the kind of table;
those after it are used once the kind is known.
"""

from typing import Literal

Kind = Literal["tickets", "accounts", "transactions", "messages", "products"]

_COMPANY = """account name, company name, organization name, organisation name, associated company primary,
    primary company, associated company, ticket organization name, ticket organization, customer company,
    company, organization, organisation, organizations, account, org, requester organization, business name,
    公司名称, 企业名称, 客户公司, 公司, 企业, 单位名称, 组织, 公司名稱, empresa, nombre de la empresa,
    compañía, organización, razón social, nombre de la cuenta, cuenta"""
_CUSTOMER = """customer name, client name, customer, client, 客户名称, 客户, 客户名, 客戶名稱, 客戶, 客户姓名,
    nombre del cliente, cliente"""
_ACCOUNT_ID = """account external id, account id, company id, organization id, organisation id, customer id,
    client id, customer number, customer no, customer code, account code, 客户编号, 客户id, 客户编码,
    客戶編號, id de cliente, id del cliente, id cliente, código de cliente"""
_UNIT = "unit, currency, currency code, currency iso code, 币种, 货币, 幣別, moneda, divisa"
_ZONE = "~ time zone, tz, 时区, zona horaria"
_NOTE = "note, notes, remarks, remark, comments, comment, 备注, 備註, 说明, notas, nota, observaciones"
_DATE = "date time, timestamp, date, time, 日期, 时间, 時間, fecha y hora, fecha, hora"
_PRODUCT = """product, product name, product model, model, sku, product code, 产品, 产品名称, 产品型号, 型号,
    產品, producto, modelo"""
# Tools use these for a time or for a duration, so each cell is judged by its shape.
_RESPONSE = """first response time, initial response time, first reply time, first response, first reply,
    response time, reply time, 首次响应时间, 首次回复时间, 响应时间, 回复时间, 首次响应, 首响时间,
    首次回應時間, 回應時間, 首次回覆時間, primera respuesta"""

HEADINGS: dict[Kind, dict[str, str]] = {
    "tickets": {
        "ticket_id": """ticket id, issue key, work item key, case number, ticket number, ticket no,
            ticket ref, incident number, complaint id, complaint number, complaint no, case id, case no,
            incident id, request id, ticket, hs ticket id, 工单编号, 工单号, 工单id, 工单编码, 投诉编号,
            工單編號, 工單號, 案件編號, id del ticket, id de ticket, id ticket, número de ticket,
            número del ticket, no de ticket, n de ticket, no ticket, n ticket, número de caso,
            número del caso, id del caso, no de caso, clave de incidencia, número de incidencia ~ number, key,
            display id, record id, id, issue id, hs object id, reference, ref, incident, 编号, 单号, 編號,
            número, folio, clave, id de registro, caso""",
        "issue": """issue, ticket name, ticket subject, short description, 工单标题, 问题描述, 工单主题,
            工單標題, 問題描述, nombre del ticket ~ subject, summary, title, problem, issue summary, 标题,
            主题, 问题, 標題, 主旨, 問題, asunto, resumen, título, problema, incidencia, description text,
            description, ticket description, issue description, consumer complaint narrative,
            complaint what happened, complaint, content, details, message, 描述, 内容, 投诉内容,
            descripción""",
        "priority": """priority, ticket priority, case priority, hs ticket priority, priority level, 优先级,
            優先級, 優先順序, prioridad, severity, 紧急程度, 严重程度, severidad ~ urgency, urgencia""",
        "opened_at": f"""opened at, date time opened, opened, opened on, date opened, opened date, open date,
            open time, opened time, date received, 受理时间, 提交时间, 报修时间, 投诉时间, 开单时间,
            fecha de apertura, fecha hora de apertura, fecha apertura, apertura, abierto ~ created at,
            created time, created date, create date, created, created on, date created, creation date,
            creation time, create time, ticket created timestamp, ticket created date, ticket created,
            sys created on, submitted at, submitted, date submitted, reported at, reported, date reported,
            received at, received, requested, request date, logged at, 创建时间, 创建日期, 建立時間, 創建時間,
            提交日期, fecha de creación, fecha creación, hora de creación, creado, creada, creado el,
            fecha de alta, {_DATE}""",
        "responded_at": f"""responded at, first responded at, first response at, first response date,
            first agent email response date, first agent reply date, chart date of first response,
            date of first response, first reply at, first replied at, first reply date, first responded on,
            first response date time, responded, responded on, replied at, response date, date responded,
            fecha de primera respuesta, fecha de la primera respuesta, fecha primera respuesta,
            fecha de respuesta, hora de respuesta inicial, respondido, {_RESPONSE}""",
        "response_time_h": f"""{_RESPONSE}, time to first agent email reply, time to first agent reply,
            time to first response, time to first response in sla hours, time to first reply, time to respond,
            response, frt, 首次响应时长, 响应时长, 首响时长, 响应, 响应耗时, 回應時長,
            tiempo de primera respuesta, tiempo de la primera respuesta, tiempo de respuesta,
            tiempo respuesta, respuesta""",
        "resolved_at": """resolved at, resolved time, solved at, resolved, resolved on, resolved date,
            date resolved, resolution date, solved, solved date, ticket solved timestamp, ticket solved date,
            ticket solved, 解决时间, 解决日期, 解決時間, 完成时间, fecha de resolución, fecha resolución,
            hora de resolución, resuelto, resuelta, closed at, date time closed, closed time, closed date,
            closed on, date closed, 关闭时间, 關閉時間, 结案时间, fecha de cierre, fecha hora de cierre,
            fecha cierre, hora de cierre ~ close date, closed, cerrado""",
        "status": """~ status, ticket status, case status, incident state, company response to consumer,
            company response, state, hs pipeline stage, 状态, 工单状态, 处理状态, 狀態, estado, estatus,
            estado del ticket""",
        "resolution": """resolution, resolution notes, close notes, company response to consumer,
            company response, solution, 解决方案, 处理结果, 解決方案, resolución, solución""",
        "product": f"~ {_PRODUCT}",
        "fault": "~ fault, error code, fault code, 故障代码, 错误代码, 错误码, código de error",
        "account": f"~ {_COMPANY}, {_CUSTOMER}",
        "account_external_id": f"~ {_ACCOUNT_ID}",
        "case": "~ case key, case",
        "updated_at": """~ sys updated at, sys updated on, updated at, updated, updated on, last update time,
            last updated, last modified date, edit date, event time, changed at, 更新时间, 更新時間,
            fecha de actualización, actualizado, actualizada""",
        "event": "~ event, event type, activity, 事件, evento",
        "reporter": "~ reporter id, reporter",
        "comment": "~ comment",
        "response_unknown": "~ response unknown",
        "pauses": "~ pauses",
        "updates": "~ updates",
        "priority_changes": "~ priority changes",
        "reopenings": "~ reopenings",
        "timezone": _ZONE,
    },
    "accounts": {
        "name": f"~ {_COMPANY}, {_CUSTOMER}, name, 名称, 名稱, nombre",
        "contact": f"""~ contact name, contact, primary contact, contact person, full name, 联系人, 聯絡人,
            contacto, {_CUSTOMER}, name, 姓名, 名称, nombre""",
        "email": """~ email, contact email, email address, customer email, 邮箱, 电子邮件, 联系邮箱, 電子郵件,
            correo, correo electrónico""",
        "external_id": f"~ external id, {_ACCOUNT_ID}, record id, id, account number, 编号",
        "aliases": "~ aliases, alias, also known as, short name, legal name, 简称, 别名",
        "tier": """tier, customer tier, account tier, service tier, support tier, customer level, 客户等级,
            客户级别, 客戶等級 ~ service level, sla, plan, level, segment, 等级, 级别, nivel, segmento""",
        "annual_value": """annual value, annual contract, annual contract value, annual contract amount, acv,
            arr, annual recurring revenue, contract value, contract amount, annual fee, deal value, 年合同额,
            年度合同额, 年合同金额, 年度合同金额, 年度合同, 合同金额, 合同额, 年费, 合約金額, valor anual,
            contrato anual, valor del contrato, valor anual del contrato, importe anual""",
        "unit": f"~ {_UNIT}",
        "purchase_channel": """purchase channel, sales channel, reseller, purchased from, 购买渠道, 采购渠道,
            销售渠道, 经销商, canal de compra, distribuidor ~ channel, 渠道, canal""",
        "nps": "nps, nps score, net promoter score, 净推荐值, nps评分",
        "satisfaction": """satisfaction, customer satisfaction, satisfaction level, satisfaction score, csat,
            满意度, 客户满意度, 滿意度, satisfacción""",
        "renewal_date": """renewal date, renewal, renews on, renews, next renewal, next renewal date,
            contract renewal date, contract end date, contract end, contract expiry, 续约日期, 续约日,
            续约时间, 续约, 续费日期, 合同到期日, 續約日期, fecha de renovación, renovación ~ expiry date,
            expiration date, 到期日, 到期日期, vencimiento""",
        "manager": """account manager, account owner, company owner, csm, customer success manager, 客户经理,
            客戶經理, gerente de cuenta, gestor de cuenta, ejecutivo de cuenta ~ manager, owner, 负责人,
            responsable, gestor""",
        "note": f"~ {_NOTE}, description, descripción",
        "contacts": "~ contacts",
    },
    "transactions": {
        "transaction_id": """transaction id, transaction number, transaction no, txn id, invoice number,
            invoice no, invoice id, payment id, 交易编号, 交易号, 交易id, 流水号, 发票号, id de transacción,
            número de factura ~ id, reference, ref, invoice, number, num, 编号, referencia, factura""",
        "type": """transaction type, 交易类型, 收支类型, 收支, tipo de transacción ~ type, direction, kind,
            类型, tipo""",
        "amount": """amount, transaction amount, net amount, total amount, invoice amount, 金额, 交易金额,
            金額, importe, monto ~ total, value, valor""",
        "revenue": "~ revenue, income, money in, paid in, 收入, 收入金额, ingreso, ingresos",
        "expense": "~ expense, expenses, money out, paid out, 支出, 支出金额, gasto, gastos",
        "unit": f"~ {_UNIT}",
        "date": f"""transaction date, invoice date, payment date, posting date, 交易日期, 交易时间,
            fecha de transacción ~ {_DATE}, occurred at, posted at, paid at, created at, created,
            granted at, granted on, granted, grant date""",
        "account": f"~ {_COMPANY}, {_CUSTOMER}, name, counterparty",
        "account_external_id": f"~ {_ACCOUNT_ID}",
        "description": f"""~ description, memo, details, memo description, narrative, 描述, 摘要, descripción,
            concepto, {_NOTE}""",
        "category": "~ category, 类别, 分类, categoría",
        "timezone": _ZONE,
    },
    "messages": {
        "text": """text, body, message, message text, message body, body text, plain body, text body,
            消息内容, 消息, 正文, 邮件正文, 訊息, mensaje, texto, cuerpo ~ content, body content, comment,
            comment body, 内容, 內容, contenido, comentario""",
        "party": """party, sender role, author role, sender type, author type, 发言方, 发送方, 角色, parte,
            rol ~ role, side, team, department, 部门, 身份, departamento, equipo""",
        "author": """author, author name, sender name, from name, from email address name, speaker, 作者,
            发言人, 发送人, autor ~ user name, user, name, 姓名, usuario, nombre""",
        "sender": """sender, from, from address, from email, sender email, from email address address, 发件人,
            发送者, 寄件者, remitente ~ de, email, customer email, author email, user id, 邮箱, correo""",
        "recipients": "~ recipients, to, recipient, to address, 收件人, para, destinatario",
        "subject": "~ subject, title, 主题, 标题, 主旨, asunto",
        "channel": "~ channel, medium, source, via, platform, 渠道, 来源, canal, medio",
        "conversation": "~ conversation, thread id, conversation id, thread, 会话, hilo",
        "occurred_at": f"""~ occurred at, sent at, sent, date sent, received at, received date time, received,
            发送时间, fecha de envío, {_DATE}, created at, created, ts""",
        "source_id": "message id, 消息编号, 消息id ~ source id, id",
        "in_reply_to": "~ in reply to",
        "account": "~ account, account name, company, company name, organization, 公司, empresa",
        "account_external_id": "~ account external id, account id, customer id, company id, 客户编号",
        "automatic": "~ automatic, auto reply, is auto reply",
        "timezone": _ZONE,
    },
    "products": {
        "name": f"~ {_PRODUCT}, name, item",
        "defect_rate_percent": """defect rate, failure rate, fault rate, defective rate, defects rate, 缺陷率,
            故障率, 不良率, 次品率, tasa de defectos, tasa de defecto, tasa de fallos, tasa de fallas""",
        "industry_average_percent": """industry average, industry avg, industry average rate, industry rate,
            industry average defect rate, industry benchmark, 行业平均, 行业均值, 行业平均值, 行业平均水平,
            行業平均, promedio de la industria, promedio del sector, media del sector ~ benchmark, average""",
        "note": f"~ {_NOTE}",
    },
}

REQUIRED: dict[Kind, tuple[tuple[str, ...], ...]] = {
    "tickets": (("ticket_id",), ("opened_at",)),
    "accounts": (("name",),),
    "transactions": (("amount", "revenue", "expense"), ("date",)),
    "messages": (("text",),),
    "products": (("name",), ("defect_rate_percent",)),
}
"""One field of each group must have a column."""

DATE_FIELDS = frozenset(
    {"opened_at", "responded_at", "resolved_at", "updated_at", "renewal_date", "date", "occurred_at"}
)
NUMBER_FIELDS = frozenset(
    {"response_time_h", "annual_value", "nps", "satisfaction", "amount", "revenue", "expense"}
    | {"defect_rate_percent", "industry_average_percent"}
)
