"""Messages as they arrive from a channel, their routing, and those that wait for a person."""
