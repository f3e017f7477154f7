import json
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

CANCER = Path(__file__).parents[2] / "examples" / "breast_cancer.csv"

expect.set_options(timeout=60_000)


def report(page):
    return page.frame_locator("#report")


def test_from_a_file_to_the_verdict(page, live_server):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(live_server)
    page.set_input_files("#file", CANCER)
    expect(page.locator("#file-hint")).to_contain_text("228 rows")
    expect(page.locator("#preview tbody tr").first).to_contain_text("0.999964")
    expect(page.get_by_label("Truth")).to_have_value("y_true")
    for model in ("logistic", "tree"):
        page.locator("#models").get_by_label(model, exact=True).check()
    page.get_by_label("Baseline").select_option("tree")
    page.get_by_label("Margin").fill("-1")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("#margin-error")).to_contain_text("0")
    expect(page.get_by_label("Margin")).to_be_focused()

    page.get_by_label("Margin").fill("0.02")
    page.keyboard.press("Enter")
    expect(report(page).get_by_role("heading", level=1)).to_contain_text("Gate passed")
    expect(report(page).locator("svg").first).to_be_visible()
    expect(page.locator("#margin-error")).to_be_empty()
    assert all(url.startswith(live_server) for url in asked)

    page.get_by_label("Margin").fill("0.01")
    expect(page.locator("#stale")).to_be_visible()


def test_the_example_by_keyboard_on_a_narrow_screen_with_a_key(page, start_server):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(start_server(api_keys="open-sesame").url)
    for _ in range(4):
        page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Load the example")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#key")).to_be_focused()
    page.keyboard.type("open-sesame\n")
    page.get_by_role("button", name="Compare").press("Enter")
    expect(report(page).get_by_role("heading", level=1)).to_contain_text("Gate")
    expect(page.locator("#result-title")).to_be_focused()
    for frame in page.frames:
        assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(page.locator("#curl")).to_contain_text("Bearer $EVALSURE_API_KEY")
    expect(page.locator("#curl")).not_to_contain_text("open-sesame")


@pytest.mark.skipif(not shutil.which("curl"), reason="There is no curl on PATH.")
def test_odd_names_stay_text_and_the_copied_command_is_the_same_call(page, live_server, tmp_path):
    names = ["<b>new</b>", "@it's; $(old)"]
    file = tmp_path / "a,b 'c'.json"
    file.write_text(json.dumps([dict(zip(names, (row % 5, row % 3), strict=True)) for row in range(40)]))
    page.goto(live_server)
    page.set_input_files("#file", file)
    page.get_by_label("Metric").select_option("mean")
    page.get_by_label("Direction").select_option("true")
    for name in names:
        page.locator("#models").get_by_label(name).check()
    page.get_by_role("button", name="Compare").click()
    page.get_by_role("button", name="Copy").click()
    command = page.evaluate("navigator.clipboard.readText()")
    result = json.loads(subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True).stdout)
    assert {ranked["model"] for ranked in result["ranking"]} == set(names)
    expect(report(page).locator(".summary")).to_have_text(result["summary"])
    assert page.locator("b").count() == report(page).locator("b").count() == 0


def test_one_file_per_model(page, live_server, tmp_path):
    for name, every in {"new.v2": 10, "old": 2}.items():
        lines = (json.dumps({"doc_id": doc, "acc": int(doc % every > 0)}) for doc in range(100))
        (tmp_path / f"{name}.jsonl").write_text("\n".join(lines))
    page.goto(live_server)
    page.set_input_files("#file", sorted(tmp_path.iterdir()))
    choices = {
        "metric": "mean",
        "higher_is_better": "true",
        "id": "doc_id",
        "value": "acc",
        "baseline": "new.v2",
    }
    for field, choice in choices.items():
        page.select_option(f"#{field}", choice)
    page.get_by_role("button", name="Compare").click()
    expect(report(page).get_by_role("heading", level=1)).to_contain_text("Gate failed")


def test_a_dropped_file_that_is_no_table_gets_its_error_beside_the_drop_zone(page, live_server):
    page.goto(live_server)
    dropped = page.evaluate_handle(
        "() => { const data = new DataTransfer(); data.items.add(new File([], 'empty.csv')); return data; }"
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    expect(page.locator("#file-error")).to_contain_text("empty")
    expect(page.locator("#question")).to_be_hidden()
