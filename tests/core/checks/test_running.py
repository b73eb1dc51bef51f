from hypothesis import given, settings
from hypothesis import strategies as st

from reviewapp.core.checks import CHECKS, run_checks

TEXT = "Rent is TBD. Pay the the agent. See Annex B. The deposit is TBD."


def test_each_check_can_be_switched_off():
    names = {check.name for check in CHECKS}
    for name in {found.check for found in run_checks(TEXT)}:
        assert name not in {found.check for found in run_checks(TEXT, off=[name])}
    assert run_checks(TEXT, off=names) == ()


def test_repeats_of_a_fault_are_one_finding_with_several_passages():
    assert [len(found.passages) for found in run_checks(TEXT)] == [2, 1, 1]


def test_keys_survive_edits_around_the_fault():
    edited = "# Lease\n\n" + TEXT.replace("agent", "owner").replace("Rent", "The price")
    assert [each.key for each in run_checks(edited)] == [each.key for each in run_checks(TEXT)]


PIECES = ["## 1. Rent\n", "## 2. Tax\n", "Section ", "1", "9", " (Tax)", ", Tax", "the ", "TBD"]
PIECES += ["[", "]", "^", "(#a)", "`", "\n", " ", "Table ", "²", "İ", "insert"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_keys_are_unique_and_passages_are_the_texts_own_words(text):
    results = run_checks(text)
    assert len({(found.check, found.key) for found in results}) == len(results)
    for found in results:
        assert all(each.text == text[slice(*each.span)] != "" for each in found.passages)
