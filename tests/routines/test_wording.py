import pytest

from deskhand.learning.wording import Wording


@pytest.mark.parametrize(
    ("seen", "pattern"),
    [
        ("Saved order 58213 for Ann Lee", "Saved order # for {{name}}"),
        ("Ticket A7-F3 opened on Fri Dec 25 at 10:32", "Ticket * opened on * # at #"),
        ("Paid invoice 1041, 0 errors", "Paid invoice 1041, 0 errors"),
    ],
)
def test_what_differs_between_runs_is_left_open(seen, pattern):
    assert Wording("Pay invoice 1041", {"name": "Ann Lee"}).outcome(seen) == pattern


def test_a_parameter_takes_whole_words_and_leaves_secrets():
    wording = Wording("", {"n": "1", "who": "secret"})
    assert wording.typed("1 of 10, 1.5 {{secret:X}} {{a}} secret") == "{{n}} of 10, 1.5 {{secret:X}} {{{{a}}}} {{who}}"
