"""Naive Bayes (lessons 12 to 16). Read base.py first: each model adds only its likelihood."""
