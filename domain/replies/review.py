"""A reply's text, held against its case and the policy as they stand now."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from domain.refusals import RuleBroken
from domain.replies.checks import WAIVABLE, admits_fault, check_reply, holds_money
from domain.replies.events import Content, ReplyApproved
from domain.replies.problems import Problem, ProblemCode
from domain.replies.rules import ReplyRules
from domain.replies.standing import Standing


class ChecksFailed(RuleBroken):
    pass


class FaultNotConfirmed(RuleBroken):
    pass


class ApprovalLapsed(RuleBroken):
    pass


def is_harmless(text: str) -> bool:
    return not holds_money(text) and not admits_fault(text)


@dataclass(frozen=True)
class Review:
    content: Content
    rules: ReplyRules
    standing: Standing

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        content = self.content
        return check_reply(
            content.text,
            content.kind,
            self.rules,
            self.standing,
            subject=content.subject,
            public=content.public,
        )

    @property
    def allows_self_approval(self) -> bool:
        return self.rules.self_approval and self._is_harmless

    @property
    def allows_preapproval(self) -> bool:
        return self.content.kind in self.rules.preapproved_templates and self._is_harmless

    def require_passing(self, waived: Collection[ProblemCode], admits: bool) -> None:
        if left := [problem for problem in self.problems if problem.code not in waived]:
            causes = " ".join(f"{problem.code}: {problem.message}" for problem in left)
            waivable = all(problem.code in WAIVABLE for problem in left)
            raise ChecksFailed(causes + (" A manager may waive this, with a reason." if waivable else ""))
        if admits and not self.standing.fault_confirmed:
            raise FaultNotConfirmed(
                "The reply admits a product fault, and legal has not confirmed one. "
                "Ask legal for guidance with fault_confirmed, or take the admission out."
            )

    def require_upheld(self, approval: ReplyApproved) -> None:
        """What was true at approval must still be true."""
        self.require_passing(approval.waived, approval.admits_fault)
        if (approval.basis == "self_approval" and not self.allows_self_approval) or (
            approval.basis == "preapproved_template" and not self.allows_preapproval
        ):
            raise ApprovalLapsed("The policy no longer allows this approval. Another manager must approve.")

    @cached_property
    def _is_harmless(self) -> bool:
        return is_harmless("\n\n".join(filter(None, (self.content.subject, self.content.text))))
