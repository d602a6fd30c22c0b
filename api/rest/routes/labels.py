from typing import Annotated

from fastapi import Path

from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.cases import labelling
from application.cases.labelling import FieldValues, LinkedCase, NewLink, Tagging
from application.ledger.use_cases import Receipt
from projections.paging import Page

routes = Routes("Tags, fields and links", prefix="/v1/cases/{case_id}")


@routes.write("/tags", labelling.tag_case)
def tag_case(call: Calling, case_id: CaseId, body: Tagging) -> Receipt:
    """Adds tags, in lower case."""
    return labelling.tag_case(call, case_id, body)


@routes.write("/tags/{tag:path}", labelling.untag_case, method="DELETE")
def untag_case(call: Calling, case_id: CaseId, tag: Annotated[str, Path(max_length=200)]) -> Receipt:
    """Removes a tag, if the case has it."""
    return labelling.untag_case(call, case_id, tag)


@routes.write("/fields", labelling.set_fields, method="PATCH")
def set_case_fields(call: Calling, case_id: CaseId, body: FieldValues) -> Receipt:
    """Sets or clears custom fields. Those left out keep their values."""
    return labelling.set_fields(call, case_id, body)


@routes.write("/links", labelling.link_cases, creates=True)
def link_cases(call: Calling, case_id: CaseId, body: NewLink) -> Receipt:
    """Links two cases, of any accounts. The link shows on both."""
    return labelling.link_cases(call, case_id, body)


@routes.read("/links", labelling.list_links, past=True)
def list_linked_cases(call: Calling, case_id: CaseId, window: Paging) -> Page[LinkedCase]:
    """Each `relation` says what this case is to the one listed."""
    return labelling.list_links(call, case_id, window)


@routes.write("/links/{other_id}", labelling.unlink_cases, method="DELETE")
def unlink_cases(call: Calling, case_id: CaseId, other_id: CaseId) -> Receipt:
    """Removes the link from both cases."""
    return labelling.unlink_cases(call, case_id, other_id)
