"""Input validation, which no lesson needs. An error names the input, its value and the remedy."""
