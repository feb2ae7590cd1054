"""Check the rules for plain code that ruff does not have, and print each place in `src/` that breaks one."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
PRONOUN = re.compile(r"(It|Its|They|Their|That|These|Those)\b")
Finding = tuple[int, str]


def docstrings(tree: ast.Module) -> Iterator[Finding]:
    if tree.body and not ast.get_docstring(tree):
        yield 1, "the module needs a docstring"
    for node in ast.walk(tree):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text and PRONOUN.match(str(node.value.value)):
            yield node.lineno, "a docstring begins with its noun or verb, not with a pronoun"


def undocumented_classes(tree: ast.Module) -> Iterator[Finding]:
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and not node.bases and not ast.get_docstring(node):
            yield node.lineno, "the class needs a docstring"


def is_condition(node: ast.expr) -> bool:
    is_negation = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    is_bool_call = isinstance(node, ast.Call) and ast.unparse(node.func) == "bool"
    return is_negation or is_bool_call or isinstance(node, ast.Compare | ast.BoolOp)


def is_unrelated_assignment(node: ast.Assign) -> bool:
    """Whether it is `a, b = x, y`, where no value needs what a target held before."""
    target = node.targets[0]
    if not (isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple)):
        return False
    read = {ast.unparse(part) for part in ast.walk(node.value) if isinstance(part, ast.Name | ast.Attribute)}
    return read.isdisjoint(map(ast.unparse, target.elts))


def tricks(tree: ast.Module) -> Iterator[Finding]:
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(op=ast.Mult(), right=right) if is_condition(right):
                yield node.lineno, "write an `if`, not a multiplication by a condition"
            case ast.For(iter=ast.IfExp(orelse=ast.Tuple(elts=[]) | ast.List(elts=[]))):
                yield node.lineno, "put the loop inside an `if`"
            case ast.Assign() if is_unrelated_assignment(node):
                yield node.lineno, "give each assignment a line of its own"
            case ast.Raise(exc=ast.Call(func=ast.Name(id="CoveyError"))):
                yield node.lineno, "raise the class in base/errors.py whose code fits"


def main() -> None:
    findings = []
    for path in sorted(SOURCE.rglob("*.py")):
        tree = ast.parse(path.read_text())
        for line, advice in sorted([*docstrings(tree), *undocumented_classes(tree), *tricks(tree)]):
            findings.append(f"{path.relative_to(SOURCE.parent)}:{line}: {advice}")
    if findings:
        sys.exit("\n".join(findings))


main()
