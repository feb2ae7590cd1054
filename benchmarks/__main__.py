"""Run Covey and its peers side by side, and print a Markdown table. The exit code is 1 unless every target is met."""

import argparse
import sys
from collections.abc import Callable, Iterable
from functools import partial

from benchmarks import (
    board,
    browser,
    checkpoints,
    cli,
    cpu,
    crowd,
    devices,
    events,
    every_tool,
    hooks,
    landing,
    lsp,
    machine,
    machines,
    mail,
    mcp_calls,
    mirrored,
    panes,
    pull_requests,
    receipt,
    redaction,
    shell,
    sleep,
    start,
    states,
    transcripts,
    ui,
    usage,
    worktrees,
)
from benchmarks.peers import Unavailable
from benchmarks.sampling import WrongAnswer
from benchmarks.table import Row, markdown
from scripts.toolchain import announce

# Each takes the number of rounds, and gives rows for the one table, or a table of its own.
BENCHMARKS: dict[str, Callable[[int], Iterable[Row | str]]] = {
    "cpu": cpu.rows,
    "mcp": mcp_calls.rows,
    "tools": every_tool.rows,
    "cli": cli.rows,
    "hooks": hooks.rows,
    "receipt": receipt.rows,
    "shell": shell.rows,
    "panes": panes.rows,
    "crowd": crowd.rows,
    "ui": ui.rows,
    "sleep": sleep.rows,
    "start": start.rows,
    "states": states.rows,
    "mail": mail.rows,
    "events": events.rows,
    "machines": machines.rows,
    "mirrored": mirrored.rows,
    "devices": devices.rows,
    "transcripts": transcripts.rows,
    "usage": usage.rows,
    "redaction": redaction.rows,
    "lsp": lsp.rows,
    "worktrees": worktrees.rows,
    "landing": landing.rows,
    "board": board.rows,
    "checkpoints": checkpoints.rows,
    "pulls": pull_requests.rows,
    "browser": browser.rows,
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; default all")
    parser.add_argument("--rounds", type=int, default=5, help="how often to measure each side; default %(default)s")
    parser.add_argument("--files", type=int, default=worktrees.FILES, help="in a repository; default %(default)s")
    parser.add_argument("--megabytes", type=int, default=usage.MEGABYTES, help="for `usage`; default %(default)s")
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]!r}; choose from {', '.join(BENCHMARKS)}")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if args.files < worktrees.EDITED:
        parser.error(f"--files must be at least {worktrees.EDITED}")
    if args.megabytes < 10:
        parser.error("--megabytes must be at least 10")
    return args


def main() -> int:
    args = arguments()
    BENCHMARKS["worktrees"] = partial(worktrees.rows, files=args.files)
    BENCHMARKS["checkpoints"] = partial(checkpoints.rows, files=args.files)
    BENCHMARKS["usage"] = partial(usage.rows, megabytes=args.megabytes)
    setting = machine.describe()
    found: list[Row | str] = []
    left_out = []
    for name in args.names or BENCHMARKS:
        announce(f"Measuring {name}")
        try:
            found += BENCHMARKS[name](args.rounds)
        except (Unavailable, WrongAnswer) as reason:
            left_out.append(f"NOT MEASURED, `{name}`: {reason}")
    rows, tables = [one for one in found if isinstance(one, Row)], [one for one in found if isinstance(one, str)]
    print(f"{setting} Rounds: {args.rounds}.", markdown(rows), *tables, *left_out, sep="\n\n")
    return int(bool(left_out) or any(row.missed for row in rows))


sys.exit(main())
