"""Mail: MIME, mbox, and mail that was saved as text."""
