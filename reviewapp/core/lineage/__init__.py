"""Carry a document's findings into a revision, and link a pass's sightings to them."""
