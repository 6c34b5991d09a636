import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.models.planner.clauses import VERBS, keys_of, split, with_secrets


@pytest.mark.parametrize(
    ("task", "clauses"),
    [
        ('Open the editor, type "tea, and then go." and save it as a.txt.', ["click", "type", "other"]),
        ("Tick Open, Close and Save, then press Apply", ["click", "click"]),
        ("Press Tab twice and then Enter", ["click"]),
        ("A dialog is open. Could you please click OK?", ["click"]),
        ("Click Keep but do not click Delete", ["click"]),
        ("1. Run ls\n2. Tell me the output", ["run", "ask"]),
        ("Go to http://localhost:8000/a.html and scroll down", ["click", "scroll"]),
        ("In the editor type hello and press Enter", ["type", "click"]),
        ("In the Find dialog, click Next", ["click"]),
        ('Type "hi" and bold it', ["type", "other"]),
        ("The file must be encrypted. Click OK.", ["other", "click"]),
        ("Dismiss the warning by pressing Escape", ["click"]),
        ("Say no, and say what it shows", ["other", "ask"]),
    ],
)
def test_a_task_is_cut_at_its_verbs(task, clauses):
    assert [clause.intent for clause in split(task)] == clauses


@pytest.mark.parametrize(
    ("task", "text"),
    [
        ("Type Hello, world!", "Hello, world"),
        ("Write the text sign in here into the editor", "sign in here"),
        ("Type 'it's late' in the box", "it's late"),
        ("Type the answer", "the answer"),
        ("Type “a.  b”", "a.  b"),
        ("Type {{secret:DB_PASSWORD}}", "{{secret:DB_PASSWORD}}"),
        ('Run echo "a b" > /tmp/x.txt in the terminal.', 'echo "a b" > /tmp/x.txt'),
        ("In the terminal, run ls -l .", "ls -l ."),
        ("Use the terminal to run `cd /tmp; ls`", "cd /tmp; ls"),
    ],
)
def test_text_is_typed_as_the_task_has_it(task, text):
    (clause,) = split(task)
    assert clause.text_of(clause.dictation()) == text


@pytest.mark.parametrize(
    ("task", "meant"),
    [
        ("Type the secret db and click OK", "Type {{secret:db}} and click OK"),
        ("Log in as ann with my password.", "Log in as ann with my password {{secret:db}}."),
        ('Enter the password "x" for db', 'Enter the password "x" for db'),
    ],
)
def test_a_secret_on_offer_goes_only_where_the_task_speaks_of_it(task, meant):
    assert with_secrets(task, "To enter a secret, type its placeholder: {{secret:db}}") == meant


@pytest.mark.parametrize(
    ("task", "keys"),
    [("Press Tab twice, then Enter", "tab tab enter"), ("Hit ctrl+s to save", "ctrl+s"), ("Press Apply", "")],
)
def test_keys_are_told_from_buttons(task, keys):
    assert " ".join("+".join(each.keys) for each in keys_of(split(task)[0])) == keys


WORDS = sorted({*VERBS, *"\"'.,;:?\n", "and", "then", "the", "in", "to", "it", "by", "7", "X"})


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=12).map(" ".join))
def test_any_task_can_be_cut_up(task):
    for clause in split(task):
        assert str(clause) in task
        assert set(clause.dictation()) <= set(clause.words)
