"""Which of legal's questions a piece of guidance answers."""

from collections.abc import Sequence

from application.ledger.transaction import Transaction
from domain.cases.case import Case
from domain.cases.escalations import LEGAL, SUGGESTION, Escalation, EscalationAnswered, Escalations
from domain.cases.legal import Guidance, LegalGuidanceReceived
from domain.cases.outages import Outages
from domain.cases.tickets import Tickets
from domain.moments import day_of
from domain.names import code_key, ticket_key
from domain.refusals import InvalidInput
from projections.dossier import Dossier


def check_answers(case: Case, guidance: LegalGuidanceReceived) -> None:
    for id in guidance.answers or ():
        question = Escalations.of(case).by_id.get(id)
        if question is None or question.to != LEGAL or question.ended:
            raise InvalidInput(f"{id} is not an open question for legal on this case", "answers")
        if question.exclusion and not _rules_on(guidance, question):
            about = f" for {', '.join(question.tickets)}" if question.tickets else ""
            raise InvalidInput(
                f"{id} asks whether {question.exclusion} applies{about}, so say that in exclusion_applies",
                "answers",
            )


def answer_questions(tx: Transaction, case: Case, entry: Guidance) -> None:
    """A ruling answers the question on its exclusion. Any other has to be named, or be the only one."""
    guidance, questions = entry.event, [q for q in Escalations.of(case).open if q.to == LEGAL]
    answered = [question for question in questions if _rules_on(guidance, question)]
    if guidance.answers is not None:
        answered += (q for q in questions if q.id in guidance.answers and q not in answered)
    elif not answered and len(others := [q for q in questions if not q.exclusion]) == 1:
        answered = [question for question in others if _may_answer(entry, question)]
    if guidance.ruled and not guidance.tickets and guidance.answers is None:
        suggested = (q for q in questions if q.topic == SUGGESTION and q not in answered)
        answered += [question for question in suggested if _may_answer(entry, question)]
    _end(tx, case, answered, guidance)
    # A case that its tickets have left has nothing more to wait for.
    for home in Dossier(tx, case).former_homes if guidance.ruled else ():
        if not Tickets.of(home).latest and not Outages.of(home).latest:
            _end(tx, home, [q for q in Escalations.of(home).open if _rules_on(guidance, q)], guidance)


def _rules_on(guidance: LegalGuidanceReceived, question: Escalation) -> bool:
    if not (guidance.ruled and question.exclusion) or code_key(guidance.ruled) != code_key(
        question.exclusion
    ):
        return False
    named, asked = set(map(ticket_key, guidance.tickets)), set(map(ticket_key, question.tickets))
    return not named or not asked or bool(named & asked)


def _may_answer(entry: Guidance, question: Escalation) -> bool:
    """A relayed file from before a question is no answer to it."""
    return not entry.event.relayed or day_of(entry.occurred_at) >= day_of(question.raised.occurred_at)


def _end(
    tx: Transaction, case: Case, questions: Sequence[Escalation], guidance: LegalGuidanceReceived
) -> None:
    for question in questions:
        answer = EscalationAnswered(escalation_id=question.id, guidance_id=guidance.guidance_id)
        Escalations.of(case).end(answer, tx.system)
    tx.save(case)
