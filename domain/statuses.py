"""What helpdesks call an open ticket and a closed one, in English, Chinese and four European languages."""

from functools import lru_cache

from domain.names import words

_CLOSED = frozenset(
    """closed solved resolved done complete completed fixed finished cancelled canceled archived merged
    duplicate rejected declined deleted spam withdrawn wontfix autoclosed
    cerrado cerrada resuelto resuelta solucionado solucionada finalizado finalizada completado completada
    terminado terminada cancelado cancelada archivado archivada rechazado rechazada duplicado
    fechado fechada resolvido resolvida encerrado encerrada concluido concluida arquivado rejeitado
    clos ferme fermee resolu resolue annule geschlossen gelost erledigt abgeschlossen""".split()  # noqa: SIM905
)
_OPEN = frozenset(
    """open opened reopened reopen new pending waiting awaiting hold progress assigned active escalated
    unresolved unsolved investigating processing snoozed todo
    abierto abierta reabierto reabierta nuevo nueva pendiente espera esperando curso proceso progreso
    asignado asignada
    aberto aberta reaberto novo nova pendente aguardando andamento atendimento processando atribuido
    nouveau ouvert attente cours neu offen wartend bearbeitung""".split()  # noqa: SIM905
)
_STOCK = (
    _OPEN
    | _CLOSED
    | frozenset(
        """a by em en for in no not on the to with agent customer client engineering parts reply response
    review support third party vendor do fix t won""".split()  # noqa: SIM905
    )
)
_NOT_YET = frozenset(
    {"not", "un", "be", "partially", "partly", "no", "sin", "parcialmente", "nao", "non", "nicht"}
)
_CLOSED_PHRASES = ("won t fix", "won t do", "wont fix", "wont do")
_CLOSED_ZH = (
    "关闭",
    "關閉",
    "解决",
    "解決",
    "完成",
    "完结",
    "结案",
    "結案",
    "办结",
    "结单",
    "已处理",
    "取消",
    "归档",
    "已结束",
)
_OPEN_ZH = ("未", "待", "中", "新建", "打开", "开启", "重开", "挂起", "部分", "受理")


@lru_cache(maxsize=1024)
def _is_closed(status: str) -> bool | None:
    parts = words(status)
    # The first telling word decides: "Closed - no reply" is closed, and "Pending closed" is not.
    for word in parts:
        if word in _CLOSED:
            return True
        if word in _OPEN or (word in _NOT_YET and _CLOSED.intersection(parts)):
            return False
        if word.startswith("已") and any(mark in word for mark in _CLOSED_ZH):
            return True
        if any(mark in word for mark in _OPEN_ZH):
            return False
        if any(mark in word for mark in _CLOSED_ZH):
            return True
    return " ".join(parts) in _CLOSED_PHRASES or None


@lru_cache(maxsize=1024)
def is_stock_status(status: str) -> bool:
    """One that helpdesks come with, as opposed to one in which somebody may have typed a name."""
    marks = {*_CLOSED_ZH, *_OPEN_ZH, "处理"}
    return all(w in _STOCK or w.lstrip("已未待").removesuffix("中") in marks for w in words(status))


def means_closed(status: str | None) -> bool:
    return status is not None and _is_closed(status) is True


def means_open(status: str | None) -> bool:
    """A status that is not recognised means neither."""
    return status is not None and _is_closed(status) is False
