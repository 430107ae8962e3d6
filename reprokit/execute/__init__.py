"""Run a reproducer once, on the host or in a container, and read what happened."""
