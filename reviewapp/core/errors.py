class Refused(Exception):
    """Stet will not do what was asked. The message gives a writer the cause and the remedy."""


class NeedsReason(Refused):
    """The same request goes through once it comes with a reason."""


class Stale(Refused):
    """The document changed after the person last saw it, so they must be asked again."""


class Forbidden(Refused):
    """The person's team or role does not allow it."""
