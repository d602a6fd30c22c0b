"""Events in, views out."""
