"""Turn a bundle into text for people: an issue, a summary, or a comparison with another bundle."""
