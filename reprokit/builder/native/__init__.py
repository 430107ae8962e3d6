"""Compiles one checkout. Runs as its own process, on the host or in a container: standard library only."""
