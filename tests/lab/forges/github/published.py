"""GitHub's published descriptions of its APIs, which scripts/setup fetches. Each is loaded when first needed."""

import json
import re
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parents[4] / ".tools/github-schemas"
# GitHub's manual gives these for the whole API, and its description lists them only here and there.
GENERAL_FAILURES = (401, 403, 404, 410, 429, 502, 504)


@cache
def _load(name):
    assert (FOLDER / name).exists(), "These tests need GitHub's schemas; run scripts/setup."
    return json.loads((FOLDER / name).read_bytes())


@cache
def graphql_schema():
    from graphql import build_client_schema

    introspection = _load("graphql.json")
    return build_client_schema(introspection.get("data", introspection), assume_valid=True)


def _resolved(part):
    while "$ref" in part:
        steps = part["$ref"].split("/")[1:]
        part = _load("rest.json")
        for step in steps:
            part = part[step]
    return part


@cache
def _validator():
    """OpenAPI 3.0 is JSON Schema's fourth draft, with `nullable` in place of the type `null`."""
    from jsonschema import Draft4Validator, validators

    def check_type(validator, kind, value, schema):
        if value is not None or not schema.get("nullable"):
            yield from Draft4Validator.VALIDATORS["type"](validator, kind, value, schema)

    return validators.extend(Draft4Validator, {"type": check_type})


def _errors(value, schema):
    validator = _validator()({**schema, "components": _load("rest.json")["components"]})
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)]


def completed(name, /, **values):
    """Return an object of a named schema. The required members that no test cares about get empty values."""
    return _filled({"$ref": f"#/components/schemas/{name}"}, values)


def _filled(schema, values):
    schema = _resolved(schema)
    if schema["type"] != "object":
        return {"string": "", "integer": 0, "boolean": False, "array": []}[schema["type"]]
    assert values.keys() <= schema["properties"].keys()
    return {name: _filled(schema["properties"][name], {}) for name in schema.get("required", [])} | values


def path_values(template, path):
    found = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/?]+)", template), path)
    return found and found.groupdict()


def rest_violations(method, template, path, body, answer):
    """Return the ways in which a REST request and its answer depart from the description."""
    operation = _load("rest.json")["paths"].get(template, {}).get(method.lower())
    if not operation:
        return [f"GitHub has no {method} {template}"]
    found = []
    if method.lower() not in _load("rest-enterprise.json")["paths"].get(template, {}):
        found.append("GitHub Enterprise Server does not have it")

    values = path_values(template, path)
    for parameter in map(_resolved, operation.get("parameters", [])):
        if value := values.get(parameter["name"]):
            is_integer = parameter["schema"].get("type") == "integer" and value.isdecimal()
            found += _errors(int(value) if is_integer else value, parameter["schema"])
        elif parameter.get("required"):
            found.append(f"{parameter['name']} is missing")
    expected = operation.get("requestBody", {})
    if body is not None and expected:
        found += _errors(body, expected["content"]["application/json"]["schema"])
    elif body is not None or expected.get("required"):
        found.append("the body is missing, or is not wanted")

    if response := operation["responses"].get(str(answer.status)):
        response = _resolved(response)
        if content := response.get("content"):
            found += _errors(answer.body, content["application/json"]["schema"])
        if "Location" in response.get("headers", {}) and "Location" not in answer.headers:
            found.append("the redirect has no address")
    elif answer.status in GENERAL_FAILURES:
        found += _errors(answer.body, {"$ref": "#/components/schemas/basic-error"})
    else:
        found.append(f"GitHub does not answer with {answer.status}")
    return [f"{method} {path}: {violation}" for violation in found]
