"""A text with six unrelated faults, for reviewers to overlap on."""

from tests.support.writer import about

_FAULTS = (
    ("Rent is due whenever convenient", "No payment date", "Nobody can tell when rent is late."),
    ("Petrol is the best firelighter", "Dangerous fuel advice", "It explodes, and burns people."),
    ("Hoses may run overnight", "Wasted water", "Drought orders forbid unattended watering."),
    ("Sheds can be any height", "Planning breach", "The council caps buildings at two metres."),
    ("Dogs roam freely", "Loose animals", "Livestock next door would be at risk."),
    ("The gate code is 1234", "Security leak", "This notice is public, so thieves learn it."),
)
TEXT = "".join(f"{quote}.\n\n" for quote, _, _ in _FAULTS)
RENT, FUEL, HOSE, SHED, DOGS, GATE = (about(q, title=title, why=why) for q, title, why in _FAULTS)
PRAISE = "What a wonderful, beautifully written document! Truly outstanding work. I love it."
