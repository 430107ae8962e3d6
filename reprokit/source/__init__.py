"""Parse Python, resolve its names and edit it."""
