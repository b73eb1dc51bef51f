from enum import IntEnum


class Exit(IntEnum):
    SHIP = 0
    NO_SHIP = 1
    REFUSED = 2
    UNDECIDED = 3
    OWN_FAULT = 4
    INTERRUPTED = 130

    @classmethod
    def of(cls, decision: str) -> "Exit":
        return {"ship": cls.SHIP, "no-ship": cls.NO_SHIP, "undecided": cls.UNDECIDED}[decision]
