"""The product's fixed words. Their values are public: they are in JSON, URLs and the database."""

from enum import StrEnum


class Severity(StrEnum):
    BLOCKER = "blocker"
    MAJOR = "major"
    MINOR = "minor"
    POLISH = "polish"

    @property
    def rank(self) -> int:
        """Higher is worse."""
        return _RANKS[self]

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]

    def meets(self, bar: "Severity") -> bool:
        return self.rank >= bar.rank


_RANKS = {Severity.BLOCKER: 3, Severity.MAJOR: 2, Severity.MINOR: 1, Severity.POLISH: 0}
_MEANINGS = {
    Severity.BLOCKER: "would cause harm, loss or exposure, or defeats the document's purpose",
    Severity.MAJOR: "misleads the reader or breaks an explicit requirement",
    Severity.MINOR: "is a real error that misleads nobody",
    Severity.POLISH: "is a matter of style",
}


class Origin(StrEnum):
    NEW = "new"
    INTRODUCED = "introduced"
    NEWLY_SAMPLED = "newly-sampled"

    @property
    def label(self) -> str:
        return Status(self.value).label


class Status(StrEnum):
    NEW = "new"
    INTRODUCED = "introduced"
    NEWLY_SAMPLED = "newly-sampled"
    STILL_OPEN = "still-open"
    REOPENED = "reopened"
    EDITED = "edited"
    RESOLVED = "resolved"
    DISMISSED = "dismissed"
    UNGROUNDED = "ungrounded"

    @property
    def is_open(self) -> bool:
        return self in _OPEN

    @property
    def label(self) -> str:
        return _LABELS[self]


_OPEN = {Status.NEW, Status.INTRODUCED, Status.NEWLY_SAMPLED, Status.STILL_OPEN, Status.REOPENED}
_LABELS = {
    Status.NEW: "New",
    Status.INTRODUCED: "Introduced by your edit",
    Status.NEWLY_SAMPLED: "Was true before, newly sampled",
    Status.STILL_OPEN: "Still open",
    Status.REOPENED: "Came back",
    Status.EDITED: "Edited, fix not confirmed",
    Status.RESOLVED: "Resolved",
    Status.DISMISSED: "Let stand",
    Status.UNGROUNDED: "Quote not found",
}


class Source(StrEnum):
    """Who or what made a sighting, or settled a question about a finding."""

    MODEL = "model"
    CHECK = "check"
    TOOL = "tool"
    PERSON = "person"
    TEXT = "text"  # Inferred by Stet from the revisions alone.

    @property
    def is_evidence(self) -> bool:
        return self in (Source.CHECK, Source.TOOL, Source.PERSON)


class ReplyKind(StrEnum):
    CRITIQUE = "critique"
    CLEAN = "clean"
    PRAISE = "praise"
    PROSE = "prose"


# The kinds of reply in which a reviewer has stopped reviewing.
DRIFTED = (ReplyKind.PRAISE, ReplyKind.PROSE)


class Flag(StrEnum):
    PRAISE = "praise"
    PROSE = "prose"
    OFF_FORMAT = "off-format"
    TRUNCATED = "truncated"
    UNGROUNDED = "ungrounded"
