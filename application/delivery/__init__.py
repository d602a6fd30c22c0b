"""Takes replies and notices to their channels, and says who counts as staff."""
