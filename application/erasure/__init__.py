"""Finding what is held about someone, clearing it, and keeping it out."""
