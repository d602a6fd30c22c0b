"""Reads evidence files: mail, chat exports, documents, terms and guidance."""
