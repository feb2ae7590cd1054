"""Putting GraphQL documents together. Their text is all Covey's own, and every value travels as a variable."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

FORWARDS = "pageInfo { hasMore: hasNextPage cursor: endCursor }"
BACKWARDS = "pageInfo { hasMore: hasPreviousPage cursor: startCursor }"
ACTOR = "{ __typename login }"
MAX_NUMBER = 2**31 - 1
"""GraphQL's largest integer. One beyond it would fail a whole query."""

_VARIABLE = re.compile(r"\$(\w+)")
_TYPES = {"owner": "String!", "name": "String!", "branch": "String!", "number": "Int!", "id": "ID!", "cursor": "String"}
Value = str | int | None


@dataclass(frozen=True)
class Lookup:
    """One field at the top of a query, which can share the query with others."""

    field: str
    values: tuple[tuple[str, Value], ...]
    fragments: tuple[str, ...] = ()

    @classmethod
    def in_repository(cls, repository: str, fields: str, *fragments: str, **values: Value) -> Self:
        owner, _, name = repository.partition("/")
        field = f"repository(owner: $owner, name: $name) {{ {fields} }}"
        return cls(field, (("owner", owner), ("name", name), *values.items()), fragments)

    @classmethod
    def in_node(cls, node_id: str, kind: str, fields: str, *fragments: str, **values: Value) -> Self:
        return cls(f"node(id: $id) {{ ... on {kind} {{ {fields} }} }}", (("id", node_id), *values.items()), fragments)


def query(lookups: Mapping[str, Lookup]) -> dict[str, object]:
    """Return the body of a request for lookups, each under its alias, and for the query's cost."""
    declarations = []
    fields = []
    variables = {}
    for alias, lookup in lookups.items():
        for name, value in lookup.values:
            declarations.append(f"${alias}_{name}: {_TYPES[name]}")
            variables[f"{alias}_{name}"] = value
        field = _VARIABLE.sub(rf"${alias}_\1", lookup.field)
        fields.append(f"{alias}: {field}")
    fragments = dict.fromkeys(fragment for lookup in lookups.values() for fragment in lookup.fragments)
    lines = [f"query({', '.join(declarations)}) {{", "rateLimit { cost }", *fields, "}", *fragments]
    return {"query": "\n".join(lines), "variables": variables}


def mutation(name: str, values: Mapping[str, object], fields: str, *fragments: str) -> dict[str, object]:
    """Return the body of a request for one change, whose result has the alias `changed`."""
    kind = f"{name[0].upper()}{name[1:]}Input"
    text = f"mutation($input: {kind}!) {{ changed: {name}(input: $input) {{ {fields} }} }}"
    return {"query": "\n".join([text, *fragments]), "variables": {"input": values}}
