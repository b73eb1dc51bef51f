"""Amounts of US dollars, as a writer reads them."""

from dataclasses import dataclass
from decimal import Decimal

from reviewapp.core.wording import counted


def dollars(amount: Decimal) -> str:
    return f"US${amount:.4f}" if 0 < amount < Decimal("0.01") else f"US${amount:,.2f}"


@dataclass(frozen=True)
class Cost:
    """What some model calls cost. An unknown price is never counted as nothing."""

    calls: int
    unpriced: int
    known: Decimal

    @property
    def total(self) -> Decimal | None:
        return None if self.unpriced else self.known

    def __add__(self, other: "Cost") -> "Cost":
        unpriced = self.unpriced + other.unpriced
        return Cost(self.calls + other.calls, unpriced, self.known + other.known)

    def __str__(self) -> str:
        if self.unpriced and self.known:
            return f"{dollars(self.known)}, and unknown for {counted(self.unpriced, 'call')}"
        return "unknown" if self.unpriced else dollars(self.known)
