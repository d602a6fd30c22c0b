"""The limits and thresholds that an admin can change."""
