"""Reads a heading that the vocabulary does not list by its words, in any order and several languages."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from domain.names import words

Ideas = frozenset[str]

UNKNOWN = "?"

# Without accents, as `words` gives them.
_WORDS = {
    "": """the of a an and current text label display field system local full main primary unique
        de do da dos das del la le l d du des der el o en atual actual actuel 的 当前 當前 本次""",
    "ticket": """ticket tickets case incident request complaint issue enquiry inquiry chamado incidente caso
        tiquete solicitacao requisicao reclamacao ocorrencia solicitud reclamo reclamacion queja incidencia
        demande reclamation anfrage vorgang
        工单 工單 留言 投诉 投訴 诉求 案件 事件 问题 問題 反馈 报修 服务单""",
    "id": """id number no nr num n ref reference key identifier numero codigo identificador nummer
        编号 編號 编码 流水号 单号 號 号""",
    "protocol": "protocolo ticketnummer ticketnr vorgangsnummer fallnummer 受理编号 受理号",
    "date": "date datetime timestamp at on when dt data em fecha datum am 日期",
    "time": "time hora heure horario zeit zeitpunkt 时间 時間",
    "span": """duration elapsed delay to tempo tiempo temps duracao duracion delai dauer para ate
        时长 時長 耗时""",
    "opened": """opened opening open raised logged filed lodged abertura aberto apertura ouverture eroffnet
        eroffnungsdatum 受理 登记 登記 发起 建单 来电""",
    "created": """created creation create submitted submission received reported entered criacao criado criada
        started registro recebimento creacion cree erstellt erstellungsdatum erstelldatum
        创建 創建 建立 提交""",
    "resolved": """resolved solved fixed resolvido solucionado resuelto resolu gelost losungsdatum
        解决 解決 办结 辦結""",
    "resolution": "resolution solution resolve solve resolucao solucao resolucion solucion losung",
    "closed": """closed close closing closure completed completion finished done fechamento fechado fecho
        encerramento encerrado conclusao concluido finalizacao cierre cerrado cloture fermeture clos
        geschlossen abschlussdatum schliessdatum 关闭 關閉 结案 結案 结单 完成 完结""",
    "updated": """updated update modified modification edited atualizacao atualizado modificacao alteracao
        actualizacion modificacion aktualisierung aktualisiert geandert 更新 修改""",
    "response": """response responded respond reply replied answered resposta respondido respuesta reponse
        antwort reaktion 答复 答覆 回复 回覆 响应 回應""",
    "service": "atendimento atencion",
    "first": """first 1st initial primeira primeiro inicial primera primer premiere erste 首次 第一次 初次""",
    "last": "last latest ultima ultimo derniere letzte 最后 最後 最近",
    "agent": "agent staff support operator agente atendente 客服",
    "priority": "priority prio prioridade prioridad priorite prioritat 优先级别 优先级 優先級 优先",
    "severity": "severity sev severidade gravidade criticidade severidad severite 严重 紧急",
    "urgency": "urgency importance criticality urgencia urgence dringlichkeit",
    "level": "level nivel niveau 级别 等级 程度",
    "status": "status estado situacao estatus statut etat 办理状态 状态 狀態",
    "subject": "subject title summary titulo assunto resumo asunto titre sujet objet titel betreff 主题 标题",
    "details": "description details detail descricao descripcion beschreibung 详情 詳情 描述 内容",
    "opinion": "意见 意見 结果",
    "product": "product produto producto produit produkt 产品",
    "company": "company account organization organisation empresa organizacao entreprise societe firma 公司",
    "customer": "customer client cliente kunde 客户 客戶",
    "customers": "customers clients accounts tenants companies organizations organisations clientes kunden",
    "contact": "contact contato contacto 联系人",
    "requester": "requester user caller solicitante requerente usuario 用户",
    "name": "name nome nombre nom 名称 姓名",
    "email": "email mail courriel 邮箱",
    "address": "address endereco adresse",
    "phone": "phone telephone mobile telefone celular telefono telefon 电话",
    "currency": "currency ccy moeda moneda devise wahrung 币种",
    "value": "value amount fee fees valor montante importe montant betrag 金额",
    "annual": "annual annualized annualised yearly anual annuel 年度",
    "arr": "arr acv",
    "contract": "contract subscription contrato contrat vertrag 合同",
    "renewal": "renewal renew renews renovacao renovacion renouvellement 续约",
    "expiry": "expiry expiration expires end ends termino 到期",
    "next": "next proxima 下次",
    "tier": "tier plano",
    "purchase": "purchase purchased bought compra 购买",
    "channel": "channel canal 渠道",
    "satisfaction": "satisfaction csat satisfacao satisfaccion 满意度",
    "transaction": "transaction txn payment invoice transacao pagamento fatura lancamento 交易",
    "type": "type tipo 类型",
    "message": "message mensagem mensaje nachricht 消息",
    "sent": "sent envio enviado enviada 发送",
    "sender": "sender remetente expediteur absender",
    "maintenance": "maintenance manutencao mantenimiento wartung 维护",
    "outcome": "outcome decision verdict upheld",
    "redress": """redress compensation remediation refund refunded reimbursement goodwill gratia payout
        award awarded settlement distress inconvenience""",
    "asked": "offered claimed requested sought proposed disputed",
    "total": "total",
    "planned": "planned scheduled unplanned unscheduled",
    "due": """due deadline target goal expected estimated sla breach breached overdue
        remaining prazo limite previsao prevista vencimento vencimiento echeance fallig
        期限 截止 预计 超时""",
    "aside": """by por par count reason previous prior old former changed change reopen reopened average avg
        confirmation is has flag survey approval escalation category motivo anterior 原因 次数""",
}
_IDEAS = {word: idea for idea, listed in _WORDS.items() for word in listed.split()}
_CHINESE = re.compile("|".join(sorted((w for w in _IDEAS if not w.isascii()), key=len, reverse=True)) + "|.")


class Phrase(NamedTuple):
    """Ideas with spaces between them. `a|b` is either."""

    needs: str
    allows: str = ""

    def is_in(self, ideas: Ideas) -> bool:
        return all(not ideas.isdisjoint(need.split("|")) for need in self.needs.split())

    def is_all_of(self, ideas: Ideas) -> bool:
        return self.is_in(ideas) and ideas <= set(re.split("[ |]", f"{self.needs} {self.allows}"))


# Each phrase, and the listed heading that means the same. The first that fits is taken.
_PHRASES = {
    Phrase("ticket id"): "ticket id",
    Phrase("protocol", "id ticket"): "ticket id",
    Phrase("opened date|time", "ticket"): "opened at",
    Phrase("created", "date time ticket"): "created at",
    Phrase("ticket date|time"): "request date",
    Phrase("resolved date|time", "ticket"): "resolved at",
    # "Resolution time" is sooner how long it took.
    Phrase("resolution date", "time ticket"): "resolved at",
    Phrase("closed date|time", "ticket"): "closed at",
    Phrase("updated date|time|last", "ticket"): "updated at",
    Phrase("first response|service date", "time agent email ticket"): "first response date",
    Phrase("first response span", "time agent email ticket"): "time to first response",
    Phrase("first response", "time agent email ticket"): "first response time",
    Phrase("response date", "time ticket"): "response date",
    Phrase("response time|span", "ticket"): "response time",
    Phrase("response opinion|details"): "resolution notes",
    Phrase("resolution", "details ticket"): "solution",
    Phrase("priority", "level name ticket"): "priority",
    Phrase("severity", "level name ticket"): "severity",
    Phrase("status", "name ticket"): "status",
    Phrase("subject", "ticket"): "subject",
    Phrase("ticket name"): "ticket name",
    Phrase("details", "ticket"): "description",
    Phrase("product", "name ticket"): "product",
    Phrase("company", "name customer ticket"): "company",
    Phrase("customer", "name ticket"): "customer",
    Phrase("company|customer id"): "customer id",
    Phrase("contact", "name"): "contact",
    Phrase("name"): "name",
    Phrase("email", "address customer contact"): "email",
    Phrase("phone", "id customer contact"): "phone",
    Phrase("currency", "id company contract transaction"): "currency",
    Phrase("arr", "company contract value"): "arr",
    Phrase("annual value|contract", "company"): "annual value",
    Phrase("contract value"): "contract value",
    Phrase("renewal", "date next contract company"): "renewal date",
    Phrase("contract expiry", "date"): "contract end date",
    Phrase("tier", "level name company customer contract agent"): "tier",
    Phrase("purchase channel"): "purchase channel",
    Phrase("satisfaction", "level customer"): "satisfaction",
    Phrase("transaction id"): "transaction id",
    Phrase("transaction date", "time"): "transaction date",
    Phrase("transaction type"): "transaction type",
    Phrase("transaction value"): "amount",
    Phrase("sent date|time", "message"): "sent at",
    Phrase("message date|time"): "sent at",
    Phrase("sender", "email address"): "sender",
}


def ideas_in(parts: Iterable[str]) -> Ideas:
    """What a heading's words stand for. A word that is not listed gives `UNKNOWN`."""
    text = re.sub(r"\b(?:(?:by|por|par) )?e ?mail\b", "email", " ".join(words(" ".join(parts))))
    pieces = (
        piece for word in text.split() for piece in ([word] if word.isascii() else _CHINESE.findall(word))
    )
    return frozenset(filter(None, (_IDEAS.get(piece, UNKNOWN) for piece in pieces)))


def listed_heading(ideas: Ideas) -> str | None:
    """Only where every word is accounted for: "Closed by" and "Closing due date" are no closing time."""
    return next((heading for phrase, heading in _PHRASES.items() if phrase.is_all_of(ideas)), None)
