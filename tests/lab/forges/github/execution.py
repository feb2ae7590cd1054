"""Checking, pricing and running a GraphQL document against GitHub's published schema."""

from functools import lru_cache

import graphql

from tests.lab.forges.github.graph import Graph
from tests.lab.forges.github.mutations import mutations
from tests.lab.forges.github.published import graphql_schema
from tests.lab.forges.github.state import QueryError

MAX_NODES = 500_000


class InvalidQueryError(Exception):
    """GitHub would refuse the document before running it."""


@lru_cache(maxsize=200)
def _document(text):
    try:
        document = graphql.parse(text, no_location=True)
    except graphql.GraphQLError as error:
        raise InvalidQueryError(error.message) from None
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    if errors := graphql.validate(graphql_schema(), document, rules):
        raise InvalidQueryError(errors[0].message)
    return document


def points(text, variables):
    """Return a document's cost by GitHub's formula.

    Each connection needs a request for every parent that it could have. A hundred requests are a point.
    """
    schema = graphql_schema()
    document = _document(text)
    fragments = {one.name.value: one for one in document.definitions if isinstance(one, graphql.FragmentDefinitionNode)}
    requests = nodes = 0

    def walk(selections, kind, parents):
        nonlocal requests, nodes
        for part in selections.selections:
            if not isinstance(part, graphql.FieldNode):
                fragment = fragments[part.name.value] if isinstance(part, graphql.FragmentSpreadNode) else part
                walk(fragment.selection_set, schema.get_type(fragment.type_condition.name.value), parents)
            elif part.selection_set:
                inner = graphql.get_named_type(kind.fields[part.name.value].type)
                size = 1
                if inner.name.endswith("Connection"):
                    size = _page_size(part, variables)
                    requests += parents
                    nodes += parents * size
                walk(part.selection_set, inner, parents * size)

    operation = graphql.get_operation_ast(document)
    walk(operation.selection_set, schema.get_root_type(operation.operation), 1)
    if nodes > MAX_NODES:
        raise InvalidQueryError(f"The query could return {nodes} nodes.")
    return max(1, (requests + 50) // 100)


def _page_size(field, variables):
    limits = [argument for argument in field.arguments or () if argument.name.value in ("first", "last")]
    sizes = [graphql.value_from_ast_untyped(argument.value, variables) for argument in limits]
    if len(sizes) != 1 or sizes[0] not in range(1, 101):
        raise InvalidQueryError(f"{field.name.value} needs one of first and last, from 1 to 100.")
    return sizes[0]


def _resolve(source, info, **arguments):
    # A field that the stand-in lacks raises, where graphql-core's own resolver would make it null.
    value = source[info.field_name]
    return value(**arguments) if callable(value) else value


def run(lab, text, variables, cost):
    """Return the JSON of the answer. An error that GitHub would not have made is one of the lab's violations."""
    graph = Graph(lab)
    root = {
        "repository": graph.find_repository,
        "node": graph.node,
        "rateLimit": {"cost": cost} if lab.limit else None,
        **mutations(graph),
    }
    schema = graphql_schema()
    result = graphql.execute_sync(schema, _document(text), root, variable_values=variables, field_resolver=_resolve)
    errors = []
    for error in result.errors or []:
        errors.append({"message": error.message, "path": error.path})
        if isinstance(error.original_error, QueryError):
            errors[-1]["type"] = error.original_error.kind
        else:
            lab.violations.append(f"GraphQL at {error.path}: {error.message}")
    return {"data": result.data, "errors": errors} if errors else {"data": result.data}
