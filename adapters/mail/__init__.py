"""A mailbox by IMAP, and sending by SMTP."""
