"""Reading the position that a caller of `lsp` or `lsp_rename` gives."""

import os
import re
from typing import Annotated

from pydantic import Field

from covey.api.arguments import DEFAULT_WAIT, NOT_MCP, Args, Timeout, Word, only_in_help
from covey.base.errors import NotFoundError, UsageError
from covey.base.hints import use
from covey.base.ids import Sentence
from covey.features.lsp.symbols import Target
from covey.features.lsp.text import WORD

_POSITION = re.compile(r"(.+?)(?::(\d{1,9})(?::(\d{1,9}))?)?(?::([^\d/:][^/]*))?:?", re.DOTALL)
Count = Annotated[int, Field(ge=1, lt=1 << 31)]
FILE_FORMS = "FILE:SYMBOL or FILE:LINE:COLUMN from 1"


class PositionArgs(Args):
    line: Annotated[
        Count | None, Field(json_schema_extra=NOT_MCP), only_in_help("from 1, if FILE does not give it")
    ] = None
    column: Annotated[
        Count | None, Field(json_schema_extra=NOT_MCP), only_in_help("from 1, if FILE does not give it")
    ] = None
    timeout: Annotated[Timeout, Field(json_schema_extra=NOT_MCP)] = DEFAULT_WAIT


Name = Annotated[Word, Field(min_length=1, max_length=500)]


def parse_position(text: str, base: str) -> Target:
    """Parse FILE:LINE:COLUMN or FILE:SYMBOL. A file whose own name ends like a position is taken as that file."""

    def real(name: str) -> str:
        return os.path.realpath(os.path.join(base, os.path.expanduser(name)))

    found = _POSITION.fullmatch(text)
    if not found or os.path.exists(os.path.join(base, text)):
        return Target(real(text))
    name, line, column, symbol = found.groups()
    if any(number and not int(number) for number in (line, column)):
        raise UsageError("Lines and columns are counted from 1.")
    return Target(real(name), int(line) if line else None, int(column) if column else None, symbol)


def find_target(args: PositionArgs, file: str, symbol: str | None, base: str) -> Target:
    """Return the file or folder and the position that a call names. Call it on a thread."""
    given = parse_position(file, base)
    if (given.symbol and symbol) or (given.line and args.line) or (given.column and args.column):
        raise UsageError("The position is given twice; give it either in the file or apart.")
    if not os.path.exists(given.path):
        named = WORD.fullmatch(file) and not symbol
        if_symbol = Sentence(f" If {file} is a symbol, ", use("lsp", "search"), " finds its position.")
        raise NotFoundError(Sentence(f"There is no file {given.path}.", if_symbol if named else ""))
    line = given.line or args.line
    return Target(given.path, line, given.column or args.column, given.symbol or symbol, os.path.isdir(given.path))


def check_position(target: Target, command: str) -> None:
    if target.is_folder or not ((target.line and target.column) or target.symbol):
        advice = " A line alone needs a column or a name after it." if target.line else ""
        raise UsageError(f"`{command}` needs a position: {FILE_FORMS}.{advice}")
