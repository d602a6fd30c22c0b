"""The files that Slack, Telegram and WhatsApp export."""
