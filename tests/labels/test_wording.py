import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.geometry import Rect
from deskhand.models.labels import vocabulary
from deskhand.models.labels.matching import best_matches
from deskhand.models.labels.model import is_small
from deskhand.models.labels.screen import Screen
from deskhand.models.labels.wording import split, with_secrets
from deskhand.models.listing import Element


@pytest.mark.parametrize(
    ("task", "clauses"),
    [
        ('Open the editor, type "tea, and then go." and save it as a.txt.', ["click", "type", "other"]),
        ("Tick Open, Close and Save, then press Apply", ["click", "click"]),
        ("Press Tab twice and then Enter", ["press"]),
        ("A dialog is open. Could you please click OK?", ["click"]),
        ("Click Keep but do not click Delete", ["click"]),
        ("1. Run ls\n2. Tell me the output", ["run", "ask"]),
        ("Go to http://localhost:8000/a.html and scroll down", ["visit", "scroll"]),
        ("In the editor type hello and press Enter", ["type", "press"]),
        ("In the Find dialog, click Next", ["click"]),
        ('Type "hi" and bold it', ["type", "other"]),
        ("The file must be encrypted. Click OK.", ["other", "click"]),
        ("Dismiss the warning by pressing Escape", ["press"]),
        ("Say no, and say what it shows", ["click", "ask"]),
    ],
)
def test_a_task_is_cut_at_its_verbs(task, clauses):
    assert [clause.intent for clause in split(task)] == clauses


@pytest.mark.parametrize(
    ("task", "text"),
    [
        ("Type Hello, world!", "Hello, world!"),
        ("Write the text sign in here into the editor", "sign in here"),
        ("Type 'it's late' in the box", "it's late"),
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
    "task", ["Choose File>Export>PDF", 'Choose "File > Export > PDF"', "Go to File > Export > PDF"]
)
def test_a_menu_path_is_a_click_for_each_part(task):
    (clause,) = split(task)
    assert [task[token.start : token.end] for token in clause.missing] == ["File", "Export", "PDF"]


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


def grounds(task, *labels):
    screen = Screen([Element("button", label, Rect(0, 40 * row, 90, 30)) for row, label in enumerate(labels)])
    (clause,) = split(task)
    wanted = [clause.verb] if clause.intent == "other" else clause.left
    return [match.element.label for match in best_matches(clause, screen, wanted)]


@pytest.mark.parametrize(
    ("task", "labels", "wanted"),
    [
        ("Click Save", ["Save All", "Don't Save", "Save As..."], []),
        ("Save the file", ["Cancel", "Save As...", "Save"], ["Save"]),
        ("Save it as a.txt", ["Save", "Save As..."], ["Save As..."]),
        ("Click Invoice 1042", ["Invoice 1043", "Invoice 104", "Invoice"], []),
        ("Click Mount", ["Unmount"], []),
        ("Click Enable sharing", ["Disable sharing"], []),
        ('Click "1.5"', ["15"], []),
        ('Click "ok"', ["OK", "ok", "okay"], ["ok"]),
        ("Click Open", ["0pen"], ["0pen"]),
        ("Sign in", ["Register", "Log in"], ["Log in"]),
        ("Click Keep, not Delete", ["Delete", "Keep"], ["Keep"]),
        ("Click Cancel to stop the upload", ["Stop", "Upload", "Cancel"], ["Cancel"]),
    ],
)
def test_a_label_that_only_looks_alike_gives_no_grounds(task, labels, wanted):
    assert grounds(task, *labels) == wanted


def test_the_task_shown_on_the_screen_is_not_a_target():
    lines = ['$ deskhand run "Tick the box and click', 'Submit"', "Submit"]
    elements = [Element("text", line, Rect(0, 20 * row, 200, 14)) for row, line in enumerate(lines)]
    assert Screen(elements, "Tick the box and click Submit").elements == elements[2:]


WORDS = sorted(vocabulary.VERBS | vocabulary.FILLER | vocabulary.JOINING | {*"\"'.,;:?\n", "by", "clicking", "7", "X"})


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=12).map(" ".join))
def test_any_task_can_be_cut_up(task):
    for clause in split(task):
        assert str(clause) in task
        assert all(text in task for text in clause.values())
        assert set(clause.dictation()) <= set(clause.tokens)


def test_a_model_is_guided_if_its_name_says_that_it_is_small():
    small = ["llama3.2:1b", "HuggingFaceTB/SmolLM2-360M-Instruct", "qwen2.5-1.5b-instruct-q4_0", "smollm2"]
    assert all(map(is_small, small))
    assert not any(map(is_small, ["deepseek-chat", "llama-3.3-70b-versatile", "qwen3-30b-a3b", "command-a-03-2025"]))
