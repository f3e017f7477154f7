"""An upload form at /docs works as it is filled in, with the files that it links."""

import pytest

from tests.servers import PATIENCE_SECONDS


@pytest.mark.parametrize("operation", ["compare_upload", "check_shift_upload"])
def test_a_form_needs_only_its_files(page, live_server, tmp_path, operation):
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.goto(f"{live_server}/docs")
    form = page.locator(f"[id$='-{operation}']")
    form.locator(".opblock-summary-control").click()
    inputs = form.locator("input[type=file]")
    inputs.first.wait_for()
    for link, field in zip(form.locator("a[href*='examples/']").all(), inputs.all(), strict=True):
        with page.expect_download() as download:
            link.click()
        download.value.save_as(file := tmp_path / download.value.suggested_filename)
        field.set_input_files(file)
    # Swagger UI takes a field's new value a third of a second after it changes.
    page.wait_for_timeout(1000)
    with page.expect_response(lambda response: response.request.method == "POST") as sent:
        form.locator("button.execute").click()
    assert sent.value.status == 200, sent.value.text()
