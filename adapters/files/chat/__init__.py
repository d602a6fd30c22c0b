"""The files that Slack and Telegram export."""
