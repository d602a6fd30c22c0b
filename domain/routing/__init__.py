"""Who is speaking in a message that arrives by itself, and which case it is about."""
