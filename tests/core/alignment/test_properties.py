import random
import textwrap

from hypothesis import given, settings
from hypothesis import strategies as st

from reviewapp.core.alignment import Fate, Op, align, word_diff

seeded = settings(derandomize=True, deadline=None, max_examples=100)
PIECES = ["Pay now.", "Pay later.", "fee", "1.", "30", " ", " ", "\n", "\n\n", "- ", "## ", "**"]
MESSY = st.lists(st.sampled_from([*PIECES, "|", "[a](b)", "漢。", "😀"]), max_size=25).map("".join)


def distinct_sentences(rng, count):
    def word():
        return "".join(rng.choices("bdgklmnprstaeiou", k=6))

    return [" ".join(word() for _ in range(8)).capitalize() + "." for _ in range(count)]


@seeded
@given(st.integers())
def test_each_sentence_meets_its_true_fate_through_shuffling_editing_and_wrapping(seed):
    rng = random.Random(seed)
    before = distinct_sentences(rng, 12)
    became = {s: rng.choice([s, s, s.replace(" ", " newly ", 1), None]) for s in before}
    after = [*filter(None, became.values()), *distinct_sentences(rng, 2)]
    rng.shuffle(after)
    old, new = " ".join(before), textwrap.fill(" ".join(after), rng.randint(20, 80))
    alignment = align(old, new)
    for was, now in became.items():
        followed = alignment.follow(old.index(was), old.index(was) + len(was))
        fate = Fate.UNCHANGED if now == was else Fate.EDITED if now else Fate.DELETED
        assert followed.fate == fate
        assert [new[a:b].replace("\n", " ") for a, b in followed.spans] == [now] * bool(now)


@seeded
@given(st.integers())
def test_among_many_twins_none_takes_the_place_of_a_deleted_one(seed):
    rng = random.Random(seed)
    before = [f"Depot {n} closes on the first of May." for n in range(100, 130)]
    became = {s: rng.choice([s, s.replace("May", "June"), None]) for s in before}
    old, new = " ".join(before), " ".join(filter(None, became.values()))
    alignment = align(old, new)
    for was, now in became.items():
        spans = alignment.follow(old.index(was), old.index(was) + len(was)).spans
        assert [new[a:b] for a, b in spans] == [now] * bool(now)


@settings(seeded, max_examples=300)
@given(MESSY, MESSY, st.data())
def test_any_passage_of_any_text_gets_ordered_spans_inside_the_new_text(old, new, data):
    start = data.draw(st.integers(0, len(old)))
    alignment = align(old, new)
    followed = alignment.follow(start, data.draw(st.integers(start, len(old))))
    edges = [0, *(at for span in followed.spans for at in span), len(new)]
    assert edges == sorted(edges)
    assert (followed.fate == Fate.DELETED) == (not followed.spans)
    for edit in alignment.edits:
        assert 0 <= edit.old[0] <= edit.old[1] <= len(old)
        assert 0 <= edit.new[0] <= edit.new[1] <= len(new)


@seeded
@given(MESSY, st.data())
def test_a_paragraph_added_above_only_shifts_every_passage(old, data):
    above = "Something else entirely.\n\n"
    start = data.draw(st.integers(0, len(old)))
    end = data.draw(st.integers(start, len(old)))
    followed = align(old, above + old).follow(start, end)
    if any(map(str.isalnum, old[start:end].replace("b", ""))):
        assert followed.fate == Fate.UNCHANGED
        assert followed.spans == ((start + len(above), end + len(above)),)


def spelled(runs, without):
    return "".join(words for op, words in runs if op != without)


@seeded
@given(MESSY, MESSY)
def test_a_word_diff_spells_both_wordings(before, after):
    runs = word_diff(before, after)
    assert (spelled(runs, Op.INSERT), spelled(runs, Op.DELETE)) == (before, after)


def test_a_word_diff_of_long_texts_spells_both_and_stays_small():
    before = " ".join(distinct_sentences(random.Random(0), 1500))
    after = f"First. {before[:50_000]}x{before[50_000:]}"
    runs = word_diff(before, after)
    assert (spelled(runs, Op.INSERT), spelled(runs, Op.DELETE)) == (before, after)
    assert sum(len(words) for op, words in runs if op != Op.EQUAL) < 40


def test_a_word_diff_keeps_numbers_whole_and_joins_neighbouring_changes():
    assert word_diff("Pay 1,200.50 euros now.", "Pay 1,300.50 pounds now.") == (
        (Op.EQUAL, "Pay "),
        (Op.DELETE, "1,200.50 euros"),
        (Op.INSERT, "1,300.50 pounds"),
        (Op.EQUAL, " now."),
    )
