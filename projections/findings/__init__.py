"""What went wrong in a case, and what else deserves a look."""
