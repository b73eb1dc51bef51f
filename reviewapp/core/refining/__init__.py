"""Refine: review, fix and re-check on a copy, until there is a reason to stop."""
