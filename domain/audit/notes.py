from domain.streams import Stream


class AuditNote(Stream, kind="audit"):
    """Holds one event, so that a download or a refusal changes no case's version and loads nothing."""
