"""A revision's text as safe HTML, with passages highlighted at their offsets in the source."""

from reviewapp.web.typesetting.highlights import Highlight, Tone
from reviewapp.web.typesetting.rendering import typeset

__all__ = ["Highlight", "Tone", "typeset"]
