"""The OpenAPI document is true, whole and current."""

import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from evalsure.routers import OPERATIONS, ROUTERS
from evalsure.server.app import create_app

EXPORTED = Path(__file__).parents[2] / "openapi" / "openapi.json"


@pytest.fixture(scope="module")
def served(client):
    return client.get("/openapi.json").json()


def check_fits(served, schema, value):
    Draft202012Validator(schema | {"components": served["components"]}).validate(value)


def test_the_exported_document_is_current():
    is_current = json.loads(EXPORTED.read_bytes()) == json.loads(create_app().encoded_document)
    assert is_current, "Run `make openapi`."


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_an_example_succeeds_and_fits_its_schemas_in_every_format(client, served, operation):
    entry = served["paths"][operation.path]["post"]
    request, offered = (
        entry["requestBody"]["content"]["application/json"],
        entry["responses"]["200"]["content"],
    )
    check_fits(served, request["schema"], request["example"])
    response = client.post(operation.path, json=request["example"])
    assert response.status_code == 200, response.text
    check_fits(served, offered["application/json"]["schema"], response.json())
    for parameter in entry.get("parameters", []):
        shown = (
            client.post(operation.path, params={"format": format}, json=request["example"])
            for format in parameter["schema"]["enum"]
        )
        assert [page.headers["content-type"].partition(";")[0] for page in shown] == list(offered)


def test_every_route_exists_and_has_its_own_id_and_a_description(client, served):
    ids = []
    for path, item in served["paths"].items():
        ((method, entry),) = item.items()
        assert client.request(method, path).status_code in (200, 400, 422), path
        assert re.fullmatch("[a-z][a-z0-9_]{3,39}", entry["operationId"])
        assert entry["operationId"].endswith("_upload") == path.endswith("/upload")
        assert entry["summary"], path
        assert entry["description"], path
        ids.append(entry["operationId"])
    assert len(ids) == len(set(ids))
    assert len(OPERATIONS) == sum(len(router.operations) for router in ROUTERS)


def test_schemas_have_plain_names_and_every_reference_resolves(served):
    components = served["components"]
    for name, schema in components["schemas"].items():
        assert re.fullmatch("[A-Z][A-Za-z0-9]+", name), "Two models share a class name."
        Draft202012Validator.check_schema(schema)
    for kind, name in re.findall(r'"\$ref": "#/(?:components/)?([^/]+)/([^"]+)"', json.dumps(served)):
        assert name in components[kind]


def test_every_upload_form_works_as_it_is_filled_in_with_the_files_that_it_links(client, served):
    forms = {
        path: item["post"] for path, item in served["paths"].items() if path.endswith(("/upload", "/preview"))
    }
    assert len(forms) > 25
    for path, entry in forms.items():
        name = entry["requestBody"]["content"]["multipart/form-data"]["schema"]["$ref"].rpartition("/")[2]
        links = re.findall(r"\[(\S+)\]\((\S+)\) as `(\w+)`", entry["description"])
        files = {field: (file, client.get(address).content) for file, address, field in links}
        fields = {
            field: schema["examples"][0] if "examples" in schema else schema.get("default")
            for field, schema in served["components"]["schemas"][name]["properties"].items()
            if field not in files
        }
        response = client.post(path, data=fields, files=files)
        assert response.status_code == 200, (path, response.text)


def nested(node):
    if isinstance(node, dict | list):
        yield from [node] if isinstance(node, dict) else []
        for key, inner in node.items() if isinstance(node, dict) else enumerate(node):
            yield from nested(inner) if key != "not" else []


def test_every_number_has_its_width_and_no_value_has_a_choice_of_types(served):
    """A generator would take 32 bits, or the first type that it can coerce the value to."""
    for node in nested(served["components"]["schemas"]):
        if node.get("type") in ("integer", "number"):
            assert node["format"] == {"integer": "int64", "number": "double"}[node["type"]]
        assert not isinstance(node.get("type"), list), node
        assert len([choice for choice in node.get("anyOf", ()) if choice != {"type": "null"}]) <= 1, node


@pytest.mark.parametrize(
    ("label", "fits"), [(1, True), (True, True), ("1", True), (None, True), (0.5, False), ([1], False)]
)
def test_a_validator_still_knows_a_labels_types(served, label, fits):
    schema = served["components"]["schemas"]["ScoresRequest"]["properties"]["pos_label"]
    assert Draft202012Validator(schema).is_valid(label) == fits
