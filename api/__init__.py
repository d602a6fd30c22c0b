"""The ways in, and the composition root."""
