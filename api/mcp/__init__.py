"""The Model Context Protocol, by which an assistant works complaints under the same rules as a person."""
