"""Storage, file readers, report writers and outside services."""
