"""Each module declares pages, and the actions that their forms post to."""
