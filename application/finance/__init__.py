"""Revenue and expense entries."""
