"""What real servers answer, and that it is never stale."""

import asyncio
import os

import pytest

from tests.lab.clients import call, mcp_over_stdio
from tests.lab.files import write
from tests.lab.languages import PACKAGES, git, language, provide
from tests.lab.panes import Shell

LINE = 'face = "😀é"; box = Square(); double(box.area())'
PYTHON = {
    "shapes.py": (
        "class Shape:\n"
        "    def area(self) -> int:\n"
        '        """How much it covers."""\n'
        "        return 0\n"
        "class Square(Shape):\n"
        "    def area(self) -> int:\n"
        "        return double(2)\n"
        "def double(n: int) -> int:\n"
        "    return n * 2\n"
    ),
    "my äpp.py": f"from shapes import Square, double\r\nif True:\r\n\t{LINE}\r\n",
    "marked.py": "\ufeffimport shapes; shapes.double(1)\n",
    "build/old.py": "broken(\n",
    ".gitignore": "build/\n",
}


def lsp(covey, *args, code=0):
    done = covey.run("lsp", *args)
    assert done.returncode == code, done.stdout + done.stderr
    return (done.stdout + done.stderr).splitlines()


def places(covey, *args):
    return [f"{one['path']}:{one['line']}:{one['column']}" for one in covey.json("lsp", *args)["results"]]


def test_every_question_in_python_and_each_kind_of_change(covey):
    write(covey.folder, PYTHON)
    provide(covey, "ty")
    for words in "init", "add .", "commit -m first":
        git(covey, *words.split())

    assert lsp(covey, "definition", "my äpp.py:3:31") == ["shapes.py:8:5: def double(n: int) -> int:"]
    assert lsp(covey, "references", "shapes.py", "double") == [
        "marked.py:1:23: import shapes; shapes.double(1)",
        "my äpp.py:1:28: from shapes import Square, double",
        f"my äpp.py:3:31: {LINE}",
        "shapes.py:7:16: return double(2)",
        "shapes.py:8:5: def double(n: int) -> int:",
    ]
    assert (
        lsp(covey, "references", "shapes.py:double", "--limit", 1, "--skip", 1)[1] == "3 more of 5; go on with skip 2."
    )
    assert "How much it covers." in lsp(covey, "hover", "shapes.py:Shape.area")
    assert places(covey, "type_definition", "my äpp.py:box") == ["shapes.py:5:7"]
    assert "shapes.py:6:9" in places(covey, "implementation", "shapes.py:2:area")
    assert "shapes.py:7:16: [in area] return double(2)" in lsp(covey, "callers", "shapes.py:double")
    assert places(covey, "callees", "shapes.py:Square.area") == ["shapes.py:8:5"]
    assert lsp(covey, "symbols", "shapes.py")[3] == "shapes.py:6:9: [method Square.area] def area(self) -> int:"
    assert lsp(covey, "search", "Squa")[0] == "shapes.py:5:7: [class Square] class Square(Shape):"
    assert lsp(covey, "search", "nowhere") == ["No symbol matches 'nowhere'."]
    assert lsp(covey, "callees", "shapes.py:double") == ["No callees for double at shapes.py:8:5."]
    for args, code, reason in [
        (["hover", "shapes.py:area"], 1, "names several things in"),
        (["hover", "shapes.py:volume"], 1, "has no symbol 'volume'"),
        (["hover", "shapes.py:99:1"], 1, "ends at line 9"),
        (["hover", "shapes.py:1:40"], 1, "has only 12 characters"),
        (["hover", "shapes.py:0:1"], 2, "counted from 1"),
        (["hover", "shapes.py"], 2, "needs a position"),
        (["hover", "gone.py:1:1"], 1, "There is no file"),
        (["references", "double"], 1, "If double is a symbol, `lsp search` finds"),
        (["symbols", ".gitignore"], 1, "knows no language server"),
    ]:
        assert reason in lsp(covey, *args, code=code)[0]

    async def edit_and_ask():
        async with mcp_over_stdio(covey, COVEY_TOKEN=token) as session:
            # Each edit is as long as the last, and the question follows at once.
            for kind in ["str", "int"] * 5:
                write(covey.folder, {"shapes.py": PYTHON["shapes.py"].replace("n: int", f"n: {kind}")})
                answer = await call(session, "lsp", operation="diagnostics", file="marked.py")
                assert ("marked.py:1:30: error: " in answer) == (kind == "str"), answer
                assert answer.startswith("[Text from the project's files" if kind == "str" else "No errors or warnings")

    token = Shell(covey).token
    asyncio.run(edit_and_ask())

    assert lsp(covey, "diagnostics") == ["No errors or warnings in 3 files."]
    git(covey, "switch", "-c", "other")
    write(covey.folder, {"user.py": "from deep.er import thing\n"})
    assert places(covey, "diagnostics") == ["user.py:1:6"]
    write(covey.folder, {"deep/er.py": "thing = 1\n"})
    assert places(covey, "diagnostics", "user.py") == []
    for words in "mv shapes.py forms.py", "add .", "commit -m second":
        git(covey, *words.split())
    assert places(covey, "diagnostics") == ["marked.py:1:8", "my äpp.py:1:6"]
    git(covey, "switch", "-")
    assert lsp(covey, "diagnostics") == ["No errors or warnings in 3 files."]

    for name, found in ("x", []), ("y", [".hooks/a.py:1:15"]):
        write(covey.folder, {".hooks/a.py": "from b import x\n", ".hooks/b.py": f"{name} = 1\n"})
        assert places(covey, "diagnostics", ".hooks/a.py") == found

    write(covey.folder, {"user.py": "from alias.er import thing\nfrom linked import thing\n"})
    (covey.folder / "alias").symlink_to("behind")
    (covey.folder / "linked.py").symlink_to("behind/er.py")
    for text, found in ("thing = 1", []), ("other = 1", ["user.py:1:22", "user.py:2:20"]), ("thing = 'é'", []):
        write(covey.folder, {"behind/er.py": text.encode("latin-1")})
        assert places(covey, "diagnostics", "user.py") == found
    for link in "alias", "linked.py":
        (covey.folder / link).unlink()

    write(covey.folder, {"ty.toml": 'rules.undefined-reveal = "ignore"', "user.py": "missing\n", "blob.py": b"\0"})
    assert "Left out 1 file that could not be read" in lsp(covey, "diagnostics")[-1]
    assert places(covey, "diagnostics", "user.py") == ["user.py:1:1"]
    write(covey.folder, {"ty.toml": 'rules.unresolved-reference = "ignore"'})
    assert places(covey, "diagnostics", "user.py") == []
    write(covey.folder, {"dist/made.py": "broken(\n"})
    assert "which its configuration excludes" in lsp(covey, "diagnostics", "dist/made.py", code=1)[0]
    unchecked = "Not checked: 1 file that ty's configuration excludes (dist/made.py)."
    assert lsp(covey, "diagnostics", "dist") == ["No file was checked.", unchecked]
    said = lsp(covey, "diagnostics")
    assert (said[0], said[-1]) == ("No errors or warnings in 5 files.", unchecked)

    git(covey, "worktree", "add", tree := covey.root / "tree", "other")
    assert covey.json("lsp", "definition", "user.py:thing", cwd=tree)["results"][0]["path"] == "deep/er.py"
    assert [one["root"] for one in language(covey, "python")["running"]] == [str(covey.folder), str(tree)]
    git(covey, "worktree", "add", "--detach", "inner")
    assert covey.json("lsp_rename", "shapes.py:double", "twice")["files"] == ["marked.py", "my äpp.py", "shapes.py"]
    write(covey.folder, {"app/ty.toml": 'environment.extra-paths = ["../lib"]', "app/a.py": "from near import x\n"})
    for name, found in ("x", []), ("y", ["app/a.py:1:18"]):
        write(covey.folder, {"lib/near.py": f"{name} = 1\n"})
        assert places(covey, "diagnostics", "app/a.py") == found
    # It points at the repository as a worktree does, and is none.
    write(covey.root / "other", {".git": (tree / ".git").read_text(), "a.py": ""})
    assert "in no folder that you have opened" in lsp(covey, "symbols", covey.root / "other/a.py", code=1)[0]


TYPESCRIPT = {
    "tsconfig.json": '{"compilerOptions": {"strict": true, "module": "preserve"}, "include": ["src"]}',
    "src/shapes.ts": (
        "export interface Shape { area(): number }\n"
        "export class Square implements Shape { area() { return double(2) } }\n"
        "export function double(n: number) { return n * 2 }\n"
    ),
    "src/app.ts": 'import { double } from "./shapes";\r\n\t/* 😀 */ double(1);\r\n',
    # No tsconfig.json includes these.
    "tools/lib.js": "export function helper() {}\nclass Box { #size = 1 }\n",
    "tools/run.js": 'import { helper } from "./lib.js";\nhelper();\n',
}


def allow(covey, *args):
    covey.json("approve", covey.json("lsp", *args, code=4)["approval"])


@pytest.mark.parametrize("name", ["tsc", "typescript-language-server"])
def test_typescript_and_javascript(covey, name):
    write(covey.folder, TYPESCRIPT)
    provide(covey, name)
    if name != "tsc":
        write(covey.user_home, {".local/bin/tsc": "#!/bin/sh\necho Version 5.9.3"})
        os.chmod(covey.user_home / ".local/bin/tsc", 0o755)
        (covey.folder / "node_modules").mkdir()
        (covey.folder / "node_modules/typescript").symlink_to(PACKAGES / "typescript-6")
        allow(covey, "symbols", "src/app.ts")

    everywhere = ["src/app.ts:1:10", "src/app.ts:2:10", "src/shapes.ts:2:56", "src/shapes.ts:3:17"]
    assert places(covey, "references", "src/shapes.ts:double") == everywhere
    assert places(covey, "definition", "src/app.ts:2:10") == ["src/shapes.ts:3:17"]
    assert places(covey, "implementation", "src/shapes.ts:Shape") == ["src/shapes.ts:2:14"]
    assert places(covey, "callers", "src/shapes.ts:double") == everywhere[1:3]
    assert places(covey, "search", "Square") == ["src/shapes.ts:2:14"]
    assert "double(n: number): number" in covey.json("lsp", "hover", "src/app.ts:2:10")["hover"]
    assert covey.json("lsp_rename", "tools/run.js:helper", "aid")["files"] == ["tools/lib.js", "tools/run.js"]
    assert "+class Box { #area = 1 }" in covey.json("lsp_rename", "tools/lib.js:#size", "#area", "--preview")["diff"]
    assert (covey.folder / "tools/run.js").read_text() == 'import { aid } from "./lib.js";\naid();\n'

    assert lsp(covey, "diagnostics") == ["No errors or warnings in 4 files."]
    write(covey.folder, {"src/shapes.ts": TYPESCRIPT["src/shapes.ts"].replace("n: number", "n: 2")})
    assert places(covey, "diagnostics", "src/app.ts") == ["src/app.ts:2:17"]
    write(covey.folder, {"src/app.ts": 'import "./new";\nimport { pad } from "pad";\npad();\n'})
    assert "src/app.ts:2:21" in places(covey, "diagnostics", "src/app.ts")
    write(covey.folder, {"src/new.ts": "export {}"})
    assert places(covey, "diagnostics", "src/app.ts") == ["src/app.ts:2:21"]
    write(covey.folder, {"node_modules/pad/index.d.ts": "export function pad(): void"})
    assert places(covey, "diagnostics", "src/app.ts") == []


def test_pyright(covey):
    write(covey.folder, PYTHON | {"user.py": "import later\n"})
    write(covey.folder, {"pyrightconfig.json": '{"ignore": ["old"]}', "old/a.py": "broken(\n"})
    provide(covey, "pyright-langserver")
    allow(covey, "symbols", "shapes.py")
    assert lsp(covey, "diagnostics", "old")[0] == "No file was checked."
    assert lsp(covey, "diagnostics", "shapes.py") == ["No errors or warnings in shapes.py."]
    assert places(covey, "references", "shapes.py:double")[:3] == ["marked.py:1:23", "my äpp.py:1:28", "my äpp.py:3:31"]
    assert places(covey, "diagnostics", "user.py") == ["user.py:1:8"]
    write(covey.folder, {"later.py": "", "shapes.py": PYTHON["shapes.py"].replace("n: int", "n: str")})
    assert places(covey, "diagnostics", "user.py") == []
    assert places(covey, "diagnostics", "marked.py") == ["marked.py:1:30"]
