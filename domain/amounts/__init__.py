"""The one reader of amounts, for replies, messages, tables, contracts and forms."""
