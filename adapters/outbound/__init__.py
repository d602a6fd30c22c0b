"""Senders of mail, Slack and Telegram messages. Each makes one attempt, and says how sure it is."""
