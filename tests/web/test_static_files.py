import re
from pathlib import Path
from typing import get_args

import evalsure
from evalsure import uploads
from evalsure.routers import OPERATIONS
from evalsure.schemas.designs import ComparedMetric

WEB = Path(evalsure.__file__).parent / "web"
PAGE = (WEB / "index.html").read_text(encoding="utf-8")


def test_the_page_offers_every_metric():
    assert set(re.findall(r'<option value="(\w+)" data-uses', PAGE)) == set(get_args(ComparedMetric))


def test_each_field_of_the_form_has_a_place_for_its_error():
    fields = uploads.form_schema(OPERATIONS["compare"])["properties"].keys()
    # No field of a comparison holds dates.
    assert set(re.findall(r'id="(\w+)-error"', PAGE)) - {"form", "key"} == fields - {"date_order"}


def test_the_example_is_the_documented_one():
    documented = Path(__file__).parents[2] / "examples" / "breast_cancer.csv"
    assert (WEB / "breast_cancer.csv").read_bytes() == documented.read_bytes()
