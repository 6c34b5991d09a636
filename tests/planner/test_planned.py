"""The planner on real applications, each of which says what happened. The model's answers are scripted."""

import asyncio
import os

import pytest

import deskhand
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.sandbox import Sandbox
from tests.support.apps import open_page
from tests.support.chooser import Chooser
from tests.support.form import until
from tests.support.stills import find_text


@pytest.fixture
def box():
    with Sandbox((900, 640)) as started:
        yield started


async def show(box, command, text):
    box.launch(["sh", "-c", f"cd; {command}"])
    desktop = await open_desktop(box.address, password=box.password, env={})
    async with asyncio.timeout(90):
        while not find_text(await desktop.frame(), text):
            await asyncio.sleep(0.3)
    await desktop.close()


async def work(where, task, chooser, **options):
    return await deskhand.arun(
        task, desktop=where.address, password=where.password, model=chooser.model, approval="never", **options
    )


async def saved(box, name):
    file = box.home / name
    return await asyncio.to_thread(until, lambda: file.exists() and file.read_text().strip())


async def test_a_form_is_filled_before_it_is_sent_and_a_secret_stays_a_placeholder(form):
    chooser = Chooser("Agree", "Save", Name="Ada Lovelace", Password="{{secret:PIN}}")
    task = "Enter the name Ada Lovelace and the password {{secret:PIN}}, click Agree and click Save."
    result = await work(form, task, chooser, secrets=["PIN"], env=os.environ | {"DESKHAND_SECRET_PIN": "s3!x"})
    state = form.state
    assert result.success, result.error
    assert (state.name, state.password, state.agreed, state.clicked) == ("Ada Lovelace", "s3!x", True, ["Save"])


async def test_a_value_that_went_nowhere_is_not_a_success_though_it_has_no_capital(box):
    await show(box, "zenity --password > out", "Cancel")
    result = await work(box, "Log in as bob with password s3cret", Chooser("OK", Password="s3cret"))
    assert result.status == "failed" and '"bob"' in result.error


@pytest.mark.parametrize(("last", "status"), [(["Delete"], "succeeded"), ([], "failed")])
async def test_a_button_may_work_in_silence_but_a_run_does_not_end_on_one(form, last, status):
    labels = ["Save", "Save", *last]
    result = await work(form, " ".join(f"Click {label}." for label in labels), Chooser(*labels))
    assert (result.status, form.state.clicked) == (status, labels)


async def test_what_a_field_holds_is_replaced(form):
    for name in ("Grace", "Ada"):
        assert (await work(form, f"Set the name to {name}", Chooser(Name=name))).success
    assert form.state.name == "Ada"


async def test_a_quotation_is_typed_though_it_reads_as_a_description(form):
    result = await work(form, 'Enter "the value of x" as the name', Chooser())
    assert result.success and form.state.name == "the value of x", result.error


async def test_what_the_task_names_exactly_needs_no_model(form):
    result = await work(form, "Click Save", Chooser("Delete"))
    assert result.success and result.usage.model_calls == 0 and form.state.clicked == ["Save"]


async def test_a_label_may_sound_like_a_purpose_and_may_be_a_synonym(form):
    for button, label in {"Count": "Add to cart", "Delete": "Add", "Save": "OK"}.items():
        form.order("configure", button, {"text": label})
    result = await work(form, "Click Add to cart, then confirm", Chooser())
    assert result.success, result.error
    assert form.state.clicked == ["Count", "Save"]


async def test_the_task_shown_on_the_screen_is_not_a_target(form):
    form.order("say", '$ run "Tick the box Ready and click Launch"')
    result = await work(form, "Tick the box Ready and click Launch", Chooser())
    assert result.status == "failed" and not [event for event in form.events("ButtonPress") if event[0] == 1]


async def test_what_cannot_be_grounded_fails_with_nothing_clicked(form):
    for task, cause in {
        'Click "Launch"': "Launch",
        "Click Delete next to Bob": "Bob",
        "If the count is over 3, click Delete": "judgement",
        "Scroll to the bottom hit Save": "two instructions",
        "Enter the value of Total as the name": "Total",
        "Type the order number into the box": "describes",
        "Enter a strong password and click Save": "describes",
        'Enter a name that starts with "A"': "judgement",
        "Click everything but Delete": "judgement",
        "Click the largest button": "judgement",
        "Tick only Agree": "only",
        "Click Save twice": "twice",
        "Click Delete with a steady hand": "steady hand",
        "Save an encrypted copy": "encrypted copy",
        "Wait for the printer": "how long",
        "Click Save. " * 200: "2000 characters",
    }.items():
        result = await work(form, task, Chooser("Delete", "Save"))
        assert result.status == "failed" and cause in result.error, (task, result.error)
    assert not form.state.clicked


async def test_words_that_no_action_explains_stop_the_run_before_the_form_is_sent(form):
    result = await work(form, 'Enter the name "ada" in capital letters and click Save', Chooser("Save", Name="ada"))
    assert result.status == "failed" and "capital letters" in result.error and not form.state.clicked


async def test_a_resumed_run_does_not_click_again(form):
    chooser = Chooser("Count", "Save")
    first = await work(form, "Click Count, then click Save", chooser, step_limit=1)
    assert first.status == "step_limit"
    second = await deskhand.aresume(first.run_dir, password=form.password, model=chooser.model, step_limit=9)
    assert second.success and form.state.clicked == ["Count", "Save"]


async def test_an_editor_is_started_and_its_menus_are_searched(box):
    await show(box, "true", "Editor")
    task = f'Open the editor, type "buy milk" and save it as {box.home}/list.txt'
    result = await work(box, task, Chooser("Editor", "Edit", "Save As...", "Save", Name=f"{box.home}/list.txt"))
    assert result.success, result.error
    assert await saved(box, "list.txt") == "buy milk"


async def test_text_goes_where_the_keys_before_it_have_led(box):
    await show(box, "echo old words > note; mousepad note", "Search")
    result = await work(box, 'Press ctrl+a, type "new text" and press ctrl+s', Chooser())
    assert result.success, result.error
    assert await saved(box, "note") == "new text"


async def test_a_command_is_run_and_its_output_is_the_answer(box):
    await show(box, "true", "Terminal")
    result = await work(box, "In a terminal, run `expr 600 + 78` and tell me the result", Chooser("Terminal"))
    assert (result.success, result.answer) == (True, "678")


async def test_an_error_on_the_screen_is_not_a_success(box):
    await show(box, "true", "Terminal")
    result = await work(box, "Run nosuchthing in a terminal", Chooser("Terminal"))
    assert result.status == "failed" and "not found" in result.error


async def test_a_box_that_is_already_ticked_is_left_alone(box):
    rows = "FALSE Olives FALSE Ham TRUE Onion"
    await show(box, f"zenity --list --checklist --column=Use --column=Topping --height=300 {rows} > out", "Onion")
    result = await work(box, "Tick Ham and Onion, then press OK", Chooser("OK", "Ham", "Onion"))
    assert result.success, result.error
    assert await saved(box, "out") == "Ham|Onion"


async def test_several_rows_of_a_list_stay_selected(box):
    await show(box, "zenity --list --multiple --column=Fruit --height=300 Apple Banana Cherry > out", "Cherry")
    result = await work(box, "Select Apple and Cherry, then press OK", Chooser("OK", "Apple", "Cherry"))
    assert result.success, result.error
    assert await saved(box, "out") == "Apple|Cherry"


async def test_a_value_is_picked_from_a_drop_down_list(box):
    await show(box, "zenity --forms --add-entry=Name --add-combo=Team --combo-values='Sales|Support' > out", "Team")
    result = await work(box, "Add the name Ada with team Support", Chooser("Support", "OK", Name="Ada"))
    assert result.success, result.error
    assert await saved(box, "out") == "Ada|Support"


async def test_values_go_to_the_fields_that_the_task_names_and_one_may_be_read_from_the_screen(box):
    body = """<p>Booking code: QX4471<p>Last name <input name=last><p>First name <input name=first>
    <p>Note <input name=note><p><button onclick=save()>Save</button>"""
    task = "Enter the first name Ada and the last name Byron. Type the booking code into the note field, and click Save"
    with open_page(box, body) as page:
        result = await work(box, task, Chooser())
    assert result.success, result.error
    assert page.saved == [{"last": "Byron", "first": "Ada", "note": "QX4471"}]


async def test_an_answer_is_only_ever_read_from_the_screen(box):
    await show(box, "zenity --info --text='Your code is 48213. Keep it safe.'", "48213")
    assert (await work(box, "What is the code?", Chooser("99999", "48213"))).answer == "48213"
    assert (await work(box, "What is the price?", Chooser("48213"))).status == "failed"


async def test_a_button_that_only_confirms_is_no_paraphrase(box):
    await show(box, "zenity --question --text=Ready --ok-label=Submit --cancel-label=Reset; echo $? > out", "Reset")
    assert (await work(box, "Solve the puzzle", Chooser("Submit", same="yes"))).status == "failed"
    assert not (box.home / "out").exists()


async def test_a_paraphrase_is_clicked_only_if_the_model_holds_to_it(box):
    ask = "zenity --question --text='Updates are ready' --ok-label='Go ahead' --cancel-label='Not now'; echo $? > out"
    await show(box, ask, "Not now")
    assert (await work(box, "Postpone the updates", Chooser())).status == "failed"
    assert (await work(box, "Postpone the updates", Chooser("Not now", same="no"))).status == "failed"
    assert not (box.home / "out").exists()
    assert (await work(box, "Postpone the updates", Chooser("Not now"))).success
    assert await saved(box, "out") == "1"


async def test_a_menu_path_is_taken_and_a_program_is_quit_without_saving(box):
    await show(box, "mousepad; echo gone > out", "Search")
    result = await work(box, 'Type "draft", choose Edit > Select All and quit without saving', Chooser())
    assert result.success, result.error
    assert await saved(box, "out") == "gone"
