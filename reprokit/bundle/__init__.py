"""The bundle's model, and the code that reads, writes and redacts a bundle."""
