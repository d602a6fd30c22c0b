"""Each module declares pages and the actions that their forms post to, and is listed in `routing.PAGES`."""
