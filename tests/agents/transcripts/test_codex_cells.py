"""What Codex's transcript says of a call to Covey that was made from a cell."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.agents.transcripts import conclusions
from covey.agents.transcripts.codex_cells import fate_of_calls
from covey.agents.transcripts.entries import Row, ToolResult, ToolUse

CALL = ToolUse("a", "exec", "text(await tools.mcp__covey__inbox({timeout: 600}))")
YIELDED = ToolResult("a", "Script running with cell ID 4\nWall time 30.0 seconds\nOutput:\n")
POLL = ToolUse("b", "wait", {"cell_id": "4"})


@pytest.mark.parametrize(
    ("entries", "fate"),
    [
        ([CALL], "awaited"),
        ([CALL, ToolResult("a", "Script completed\nOutput:\n2 messages")], "collected"),
        ([CALL, YIELDED], "left"),
        ([CALL, YIELDED, POLL], "awaited"),
        ([CALL, YIELDED, POLL, ToolResult("b", YIELDED.text)], "left"),
        ([CALL, YIELDED, POLL, ToolResult("b", "Script completed\nOutput:\n")], "collected"),
        ([CALL, YIELDED, ToolUse("b", "wait", {"cell_id": "5"}), ToolResult("b", "Script completed")], "left"),
        ([ToolUse("a", "exec", "await tools.exec_command({cmd: 'npm start'})"), YIELDED], "collected"),
        (
            [
                ToolUse("a", "exec_command", {"cmd": "covey inbox"}),
                ToolResult("a", "Process running with session ID 7"),
            ],
            "left",
        ),
    ],
)
def test_a_call_is_left_until_the_model_has_the_end_of_its_cell(entries, fate):
    assert fate_of_calls(entries) == fate


@given(st.text("ab \n\t\"'\\/é語1n", max_size=200), st.integers(0, 2))
def test_an_answer_is_found_in_a_result_however_often_it_was_encoded(words, encodings):
    text = result = f"It is {words}"
    for _ in range(encodings):
        result = json.dumps({"text": result}, ensure_ascii=False)
    rows = [Row(0, 10.0, [ToolResult("a", result)])]
    assert conclusions.is_quoted_in_result(rows, 9.0, text)
    assert not conclusions.is_quoted_in_result(rows, 11.0, text)
    assert not conclusions.is_quoted_in_result(rows, 9.0, f"Another {words}")
