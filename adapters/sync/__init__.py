"""Reads Notion and Google Sheets through their SDKs."""
