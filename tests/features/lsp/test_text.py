"""Positions, edits, definitions and roots."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.base.errors import CoveyError
from covey.features.editor.documents import Document
from covey.features.lsp.definitions import Languages
from covey.features.lsp.positions import parse_position
from covey.features.lsp.projects import OpenedFolder, is_followed, project_of
from covey.features.lsp.symbols import Target
from covey.features.lsp.text import SourceFile, path_of, uri_of
from covey.features.lsp.views import excerpt
from tests.lab.files import write

PIECES = st.lists(st.sampled_from(["a", " ", "\t", "😀", "é", "e\u0301", "\f", "\u2028", "\n", "\r\n", "old"]))


def span(line, start, end, text, end_line=None):
    ends = {"start": {"line": line, "character": start}, "end": {"line": end_line or line, "character": end}}
    return {"range": ends, "newText": text}


@given(PIECES)
def test_positions_count_utf16_units_and_edits_touch_nothing_else(pieces):
    source, edits, line, units, column = SourceFile("f", Document("".join(pieces), "")), [], 0, 0, 1
    for piece in pieces:
        position = {"line": line, "character": units}
        assert source.position((line + 1, column)) == position
        assert source.point(position) == (line + 1, column)
        edits += [span(line, units, units + 3, "newer")] * (piece == "old")
        if piece.endswith("\n"):
            line, units, column = line + 1, 0, 1
        else:
            units, column = units + len(piece) + (piece == "😀"), column + len(piece)
    assert source.edited(edits[::-1] * 2) == "".join(pieces).replace("old", "newer")


def test_an_edit_of_the_whole_file_keeps_its_line_ends_and_overlaps_are_refused():
    source = SourceFile("f", Document("a\r\nb\nc\r\n", ""))
    assert source.edited([span(0, 0, 0, "x\ny\nz\n", end_line=9)]) == "x\r\ny\nz\r\n"
    with pytest.raises(CoveyError, match="overlap"):
        source.edited([span(0, 0, 1, "x", end_line=1), span(1, 0, 1, "y")])


@given(st.text(st.sampled_from("a /%#?é😀\udcff")))
def test_any_path_survives_as_a_uri(name):
    assert path_of(uri_of(f"/{name}")) == f"/{name}"


def test_the_forms_of_a_position(tmp_path):
    write(tmp_path, {"odd:1": ""})
    for text, (name, *rest) in {
        "a.py:3:14": ("a.py", 3, 14, None),
        "a.py:3:14:": ("a.py", 3, 14, None),
        "a.py:3:name": ("a.py", 3, None, "name"),
        "a.rs:Outer::name": ("a.rs", None, None, "Outer::name"),
        "x:y/a.py:name": ("x:y/a.py", None, None, "name"),
        "odd:1": ("odd:1", None, None, None),
    }.items():
        assert parse_position(text, str(tmp_path)) == Target(str(tmp_path.resolve() / name), *rest)


def test_a_long_line_is_cut_around_its_place_and_never_through_a_secret():
    assert excerpt(f"{'a ' * 500}HERE{' b' * 500}", 30, 1001) == "…a a a a HERE b b b b b b b b…"
    assert "ghp_" not in excerpt(f"token = 'ghp_{'aB3' * 12}' + more", 30)


def test_roots_and_what_is_followed(tmp_path):
    write(tmp_path, dict.fromkeys(["Cargo.toml", "crates/a/Cargo.toml", "fuzz/Cargo.lock", "env/pyvenv.cfg"], ""))
    write(tmp_path, {"languages/python.toml": 'use = "pyright"', "languages/go.toml": "files = 1"})
    languages, top = Languages(tmp_path / "languages"), str(tmp_path)
    languages.refresh()
    assert languages.required_for("A.PY").candidates == ["pyright"]
    with pytest.raises(CoveyError, match=r"go\.toml: `files`"):
        languages.required_for("a.go")
    for folder, root in {"/crates/a/src": "", "/fuzz/src": "/fuzz", "": ""}.items():
        assert project_of(top + folder, languages.named("rust"), OpenedFolder(None, top)).root == top + root
    followed = [
        "src",
        ".github",
        "node_modules",
        "env",
        "env/lib",
        "env/lib/python3.11",
        "env/lib/python3.11/site-packages",
    ]
    passed_over = [".git", "node_modules/pad", "env/bin", "env/lib/python3.11/site-packages/six"]
    assert [one for one in followed + passed_over if is_followed(f"{top}/{one}")] == followed
