"""Check-yourself questions and Predict boxes, answered as a reader would."""

from playwright.sync_api import expect

LESSON = "chapters/15-laplace-smoothing.html"
# Answer every typed question with each of its declared values, and collect the disagreements.
CHECK_DECLARED_VALUES = """(roots) => roots.flatMap((root) =>
  [...root.querySelectorAll(".knnb-value")].filter((item) => {
    root.querySelector("input").value = item.dataset.text;
    root.querySelector("form").requestSubmit();
    const [shown, expected] = [root.querySelector(".knnb-status"), item].map((element) =>
      element.textContent.replace(element.querySelector(".knnb-verdict")?.textContent, ""));
    return shown !== expected;
  }).map((item) => `${root.id}: ${item.dataset.text}`))"""


def find_question(page, kind):
    return page.locator(f".knnb-question[data-kind={kind}]").first


def submit_number(question, text):
    question.get_by_label("Your answer").fill(text)
    question.get_by_role("button", name="Check").click()
    return question.get_by_role("status")


def test_a_choice_gives_its_feedback_by_mouse_and_by_keyboard_and_survives_a_reload(open_page):
    page = open_page(LESSON)
    question = find_question(page, "choice")
    wrong, right = question.locator(".knnb-wrong").first, question.locator(".knnb-right")
    expect(wrong.locator(".knnb-feedback")).to_be_hidden()
    wrong.locator("summary").click()
    expect(wrong.locator(".knnb-verdict")).to_have_text("No.")
    expect(question).to_have_attribute("data-state", "failed")
    right.locator("summary").press("Enter")
    expect(right.locator(".knnb-verdict")).to_be_visible()
    page.reload()
    expect(question).to_have_attribute("data-state", "passed")
    expect(right.locator(".knnb-verdict")).to_be_visible()


def test_choices_are_shuffled(open_page):
    question = find_question(open_page(LESSON), "choice")
    correct_indices = question.evaluate(
        """(root) => Array.from({length: 60}, () => {
          root.querySelector(".knnb-retry").click();
          const choices = [...root.querySelectorAll(".knnb-answer")];
          return choices.indexOf(root.querySelector(".knnb-right"));
        })"""
    )
    assert set(correct_indices) == set(range(question.locator(".knnb-answer").count()))


def test_tab_stops_once_at_each_choice(open_page):
    page = open_page(LESSON)
    assert page.locator("mjx-container").count() > 50
    assert page.locator("span.math [tabindex='0']").count() == 0
    summaries = find_question(page, "choice").locator("summary").all()
    summaries[0].focus()
    for summary in summaries[1:]:
        page.keyboard.press("Tab")
        expect(summary).to_be_focused()


def check_declared_values(page):
    """Each declared value gets its own feedback. test_pages.py calls this for each lesson."""
    assert page.locator(".knnb-value").count() >= 4
    assert page.locator("[data-kind=number]").evaluate_all(CHECK_DECLARED_VALUES) == []


def test_a_typed_number_may_be_spelled_in_any_usual_way(open_page):
    page = open_page(LESSON)
    question = find_question(page, "number")
    value = float(question.locator(".knnb-value.knnb-right").get_attribute("data-value"))
    assert 0 < value < 1
    spellings = [f" {value} ", str(value).replace(".", ","), f"{100 * value} %", f"{7 * value}/7"]
    for text in [*spellings, f"{value:.12e}"]:
        expect(submit_number(question, text)).to_contain_text("Right.")
    expect(submit_number(question, str(-value))).to_contain_text("sign")
    for text in ["", "1/0", "1/2/3", "<img src=x>", "0x10"]:
        expect(submit_number(question, text)).to_contain_text("Type one number")


def test_an_explanation_is_saved_as_typed_and_then_compared(open_page):
    page = open_page(LESSON)
    question = find_question(page, "explain")
    question.get_by_label("In your words").fill("<b>My</b> reason")
    page.reload()
    expect(question.get_by_label("In your words")).to_have_value("<b>My</b> reason")
    expect(question.locator(".knnb-solution-body")).to_be_hidden()
    question.get_by_text("Show our explanation").click()
    question.get_by_role("button", name="I missed something").click()
    expect(question).to_have_attribute("data-state", "failed")


def test_a_prediction_comes_before_its_explorer_and_is_remembered(open_page):
    page = open_page(LESSON, skip_predictions=False)
    first, second = page.locator(".knnb-explorer").all()[:2]
    expect(first.locator(".knnb-cover")).to_be_visible()
    expect(first.locator("figcaption")).to_have_attribute("inert", "")
    option = page.locator(".knnb-predict button").nth(1)
    option.click()
    expect(first.locator(".knnb-cover")).to_have_count(0)
    page.reload()
    expect(option).to_have_attribute("aria-pressed", "true")
    expect(first.locator(".knnb-cover")).to_have_count(0)
    second.get_by_role("button", name="Skip the prediction").click()
    expect(second.locator("[inert]")).to_have_count(0)


def test_each_kind_has_a_plain_form_without_scripts(open_page):
    page = open_page(LESSON, java_script_enabled=False)
    assert page.locator(".knnb-predict li").first.is_visible()
    for kind in ("choice", "number", "explain"):
        details = find_question(page, kind).locator("details").first
        assert not details.locator("p").first.is_visible()
        details.locator("summary").click()
        assert details.locator("p").first.is_visible()
