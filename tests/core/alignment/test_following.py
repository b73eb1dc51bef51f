import textwrap

import pytest

from reviewapp.core.alignment import Fate, align

OPEN = "Welcome to the harbour office."
FEE = "Members pay the mooring fee within 30 days."
KEYS = "Lost keys are replaced at the front desk."
CLOSE = "Questions go to the warden."
NORTH = "The North gate is locked at dusk every day."
SOUTH = NORTH.replace("North", "South")
GONE = (Fate.DELETED, [])


def text(*parts):
    return " ".join([OPEN, *parts, CLOSE])


def follow(old, new, passage, *, last=False):
    start = old.rindex(passage) if last else old.index(passage)
    followed = align(old, new).follow(start, start + len(passage))
    return followed.fate, [new[a:b] for a, b in followed.spans]


def edits(old, new):
    return [(e.kind, old[slice(*e.old)], new[slice(*e.new)]) for e in align(old, new).edits]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (text(FEE, KEYS), textwrap.fill(text(FEE, KEYS), 22).replace("\n", "\r\n")),
        ('It\'s the "final" offer -- take it...', "It’s the “ﬁnal” offer — take it…"),
        ("## Fees\n\nPay **all** of [it](https://example.org).", "Fees\nPay all of it."),
        ("| Boat | Fee |\n|---|---|\n| Dinghy | 5 |\n| Yacht | 9 |", "Boat Fee Dinghy 5 Yacht 9"),
        ("Bring:\n\n- a rope\n- a lamp", "Bring:\n• a rope\n• a lamp"),
        ("## 2. Fees\n\n1\\. Pay now.", "2. Fees\n\n1. Pay now."),
        ("The fee - all of it - is in part 3. Pay.", "The fee\n- all of it - is in part\n3. Pay."),
    ],
)
def test_a_change_of_format_is_no_edit(old, new):
    for before, after in ((old, new), (new, old)):
        assert edits(before, after) == []
        assert follow(before, after, before)[0] == Fate.UNCHANGED


@pytest.mark.parametrize(
    "now",
    [
        "Members pay the Mooring Fee within 30 days.",
        "Members pay the mooring fee, within 30 days.",
        "Members pay the mooring fee within 30 days!",
        "Members pay the mooring fee within 45 days.",
        "Members pay the mooring fee with in 30 days.",
        "Members never pay the mooring fee within 30 days.",
        "Within a month, members must settle the fee.",
    ],
)
def test_case_punctuation_numbers_and_words_are_edits(now):
    assert follow(text(FEE), text(now), FEE) == (Fate.EDITED, [now])
    assert edits(text(FEE), text(now)) == [("changed", FEE, now)]


@pytest.mark.parametrize(
    ("passage", "fate", "now"),
    [
        ("Members pay", Fate.UNCHANGED, ["Members pay"]),
        ("embers pa", Fate.UNCHANGED, ["embers pa"]),
        ("within 30 days", Fate.EDITED, ["within six weeks"]),
        ("30", Fate.EDITED, ["six"]),
        ("the mooring fee", Fate.EDITED, ["the fee"]),
        ("mooring", Fate.DELETED, []),
    ],
)
def test_a_fragment_maps_to_the_corresponding_words(passage, fate, now):
    assert follow(text(FEE), text("Members pay the fee within six weeks."), passage) == (fate, now)


def test_words_that_change_places_within_a_sentence_are_unchanged():
    new = text("In May or June members of the club pay the mooring fee.")
    old = text("Members of the club pay the mooring fee in May or June.")
    assert follow(old, new, "May or June") == (Fate.UNCHANGED, ["May or June"])


def test_a_moved_sentence_is_unchanged_and_listed_as_moved():
    old, new = text(FEE, KEYS), f"{text(KEYS)} {FEE}"
    assert follow(old, new, FEE) == (Fate.UNCHANGED, [FEE])
    assert edits(old, new) == [("moved", FEE, FEE)]


def test_a_sentence_is_followed_when_moved_and_edited_at_once():
    now = FEE.replace("30", "45")
    assert edits(text(FEE, KEYS), f"{text(KEYS)} {now}") == [("changed", FEE, now)]


def test_a_split_and_a_merge_are_followed():
    one = "Members pay the mooring fee in May, and lost keys are replaced at the desk."
    first, second = "Members pay the mooring fee in May.", "Lost keys are replaced at the desk."
    assert follow(text(one), text(first, second), one) == (Fate.EDITED, [f"{first} {second}"])
    assert follow(text(first, second), text(one), second) == (Fate.EDITED, [one])
    assert follow(text(one), text(first, second), "are replaced")[0] == Fate.UNCHANGED


def test_a_passage_of_several_sentences_is_edited_by_what_comes_between_or_goes():
    both = f"{FEE} {KEYS}"
    assert follow(text(both), text(FEE, NORTH, KEYS), both) == (Fate.EDITED, [FEE, KEYS])
    assert follow(text(both), text(KEYS), both) == (Fate.EDITED, [KEYS])


def test_insertions_and_deletions_are_placed_where_they_happened():
    at = len(OPEN)
    (deleted,), (inserted,) = align(text(FEE), text()).edits, align(text(), text(FEE)).edits
    assert (deleted.kind, deleted.new) == ("deleted", (at, at))
    assert (inserted.kind, inserted.old) == ("inserted", (at, at))


def test_an_unrelated_sentence_in_the_same_place_is_not_the_old_one():
    assert follow(text(FEE), text("Dogs must stay on a lead."), FEE) == GONE


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (text(NORTH, SOUTH), text(SOUTH)),
        (text(SOUTH, NORTH), text(SOUTH)),
        (text(NORTH, SOUTH), text(SOUTH.replace("dusk", "nine"))),
        (text(NORTH, FEE, KEYS, SOUTH), text(SOUTH, FEE, KEYS)),
        (text(NORTH, FEE, KEYS, SOUTH), text(FEE, KEYS, SOUTH, SOUTH.replace("South", "East"))),
    ],
)
def test_a_deleted_sentence_does_not_become_its_twin(old, new):
    assert follow(old, new, NORTH) == GONE
    assert follow(old, new, "locked at dusk", last=old.index(NORTH) > old.index(SOUTH)) == GONE


def test_a_sentence_edited_into_a_copy_of_its_twin_stays_in_its_place():
    (edit,) = align(text(NORTH, SOUTH), text(SOUTH, SOUTH)).edits
    assert edit.old == edit.new


def test_twins_that_each_take_the_next_number_have_not_moved():
    later, latest = FEE.replace("30", "45"), FEE.replace("30", "60")
    old, new = text(FEE, KEYS, NORTH, later), text(later, KEYS, NORTH, latest)
    assert edits(old, new) == [("changed", FEE, later), ("changed", later, latest)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (text(FEE, KEYS, FEE), text(KEYS, FEE)),
        (f"{OPEN}\n\n{FEE} {KEYS}\n\n{FEE} {CLOSE}", f"{OPEN}\n\n{FEE} {CLOSE}"),
    ],
)
def test_of_a_sentence_that_occurs_twice_only_the_deleted_one_is_gone(old, new):
    assert follow(old, new, FEE) == GONE
    assert follow(old, new, FEE, last=True) == (Fate.UNCHANGED, [FEE])


def test_a_repeated_sentence_moves_with_its_section():
    one, two = f"## Boats\n\n{FEE} {KEYS}\n\n", f"## Gates\n\n{FEE} {NORTH}\n\n"
    start = one.index(FEE)
    (span,) = align(one + two, two + one).follow(start, start + len(FEE)).spans
    assert span[0] == len(two) + start


def test_renumbering_leaves_an_item_unchanged_and_lists_only_its_number():
    old, new = f"1. {FEE}\n2. {KEYS}", f"1. {NORTH}\n2. {FEE}\n3. {KEYS}"
    assert follow(old, new, f"2. {KEYS}") == (Fate.UNCHANGED, [f"3. {KEYS}"])
    assert follow(old, new, "2.") == (Fate.EDITED, ["3."])
    assert edits(old, new)[1:] == [("changed", "1.", "2."), ("changed", "2.", "3.")]


@pytest.mark.parametrize("now", ["4. Fees", "3. What you owe"])
def test_a_renumbered_or_renamed_heading_is_edited(now):
    old, new = (f"{OPEN}\n\n## {heading}\n\n{FEE}" for heading in ("3. Fees", now))
    assert follow(old, new, "3. Fees") == (Fate.EDITED, [now])


def test_a_link_that_leads_elsewhere_is_an_edit():
    old, new = (text(f"Read [the rules](https://example.org/{page}).") for page in "ab")
    assert [kind for kind, _, _ in edits(old, new)] == ["changed"]
    for passage in ("[the rules](https://example.org/a)", "https://example.org/a"):
        assert follow(old, new, passage)[0] == Fate.EDITED
    assert follow(old, f"Hello. {old}", "example.org/a") == (Fate.UNCHANGED, ["example.org/a"])


def test_a_language_without_spaces_is_followed_to_the_character():
    old = "欢迎来到港口。会员须在三十天内付款。北门每天傍晚上锁。南门每天傍晚上锁。"
    new = "欢迎来到港口。会员须在六十天内付款。南门每天傍晚上锁。"
    assert follow(old, new, "三十天内") == (Fate.EDITED, ["六十天内"])
    assert follow(old, new, "付款") == (Fate.UNCHANGED, ["付款"])
    assert follow(old, new, "北门每天傍晚上锁。") == GONE


def test_one_edit_among_thousands_of_identical_sentences_is_one_edit():
    now = FEE.replace("30", "45")
    old, new = " ".join([FEE] * 3000), " ".join([now, *[FEE] * 2998, now])
    assert edits(old, new) == [("changed", FEE, now)] * 2


def test_a_text_without_sentence_ends_is_followed():
    old = " ".join(f"w{n}" for n in range(2000))
    new = old.replace("w7 ", "").replace("w1500 ", "other ")
    assert follow(old, new, "w900 w901") == (Fate.UNCHANGED, ["w900 w901"])
    assert follow(old, new, "w1499 w1500 w1501") == (Fate.EDITED, ["w1499 other w1501"])


def test_empty_revisions_are_all_insertion_or_all_deletion():
    assert edits("", FEE) == [("inserted", "", FEE)]
    assert follow(FEE, "", FEE) == GONE


def test_a_passage_outside_the_text_is_refused():
    with pytest.raises(ValueError, match="outside"):
        align(FEE, KEYS).follow(0, 999)


@pytest.mark.parametrize(
    "line", ["2.5 GB of storage.", "2. Juni ist Ruhetag.", "2.5 Million came."]
)
def test_a_figure_that_opens_a_paragraph_is_not_taken_for_a_clause_number(line):
    now = line.replace("2", "3")
    assert follow(line, now, line) == (Fate.EDITED, [now])


def test_the_last_item_of_a_wrapped_list_is_still_an_item():
    old = "- a rope that floats\n- a lamp"
    assert edits(old, old.replace(" that", "\nthat")) == []
