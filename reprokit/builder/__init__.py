"""Turns a commit of any CMake or Python repository into a `Runtime`, from what the checkout declares."""
