import pytest

from reviewapp.core.checks import run_checks


@pytest.mark.parametrize(
    ("sentence", "titles"),
    [
        ("Tenants pay 70% and the owner the remaining 40%.", ["Shares add up to 110%, not 100%"]),
        (
            "A quarter is rye, 60% oats, and the remaining 10% barley.",
            ["Shares add up to 95%, not 100%"],
        ),
        ("Half is rye, 30% oats, and the remaining 20% barley.", []),
        ("Fees rose 3% for the remaining 20% of members.", []),
        ("The remaining 90% is due on delivery.", []),
    ],
)
def test_the_remaining_share_says_that_they_are_the_whole(sentence, titles):
    assert [each.claim.title for each in run_checks(sentence)] == titles
