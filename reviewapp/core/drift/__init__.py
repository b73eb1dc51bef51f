"""The drift guard: tells a review from a reply that has stopped being one."""

from reviewapp.core.drift.findings import is_wish
from reviewapp.core.drift.judging import classify, overruled
from reviewapp.core.drift.values import Judgement, Kept, Raised

__all__ = ["Judgement", "Kept", "Raised", "classify", "is_wish", "overruled"]
