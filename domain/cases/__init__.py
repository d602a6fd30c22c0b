"""A complaint: its tickets, and the decisions taken on it."""
