from enum import StrEnum


class Ruling(StrEnum):
    """What a person can decide about a finding. The values are public: in the API and commands."""

    CONFIRM = "confirm"
    REOPEN = "reopen"
    LET_STAND = "let-stand"
    ACCEPT_RISK = "accept-risk"
    RATE = "rate"
