"""Slack, Telegram and IMAP, in their own formats."""
