class Refused(Exception):
    """Stet will not do what was asked. The message gives a writer the cause and the remedy."""


class NeedsReason(Refused):
    """The same request goes through once it comes with a reason."""


class Stale(Refused):
    """Things are not as the person seems to think, so they must be asked before it goes ahead."""


class Forbidden(Refused):
    """The person's team or role does not allow it."""
