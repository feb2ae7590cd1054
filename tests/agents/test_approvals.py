"""Skip-approval mode by the agent's own account, from recordings in which its settings or keys chose it."""

import gzip
from pathlib import Path

import pytest

from covey.agents.catalog import Catalog
from covey.agents.detect import permission_mode
from covey.agents.detect.recording import markers
from covey.agents.detect.state import look_at
from covey.terminal.screen.screen import Screen

CATALOG = Catalog()
RULE = "─" * 60


@pytest.mark.parametrize("name", ["claude", "codex", "crush", "gemini", "grok", "qwen"])
def test_the_screen_gives_the_mode_at_every_marker(name, tmp_path):
    recording = Path(__file__).with_name("modes") / f"{name}.cast.gz"
    (path := tmp_path / "recording.cast").write_bytes(gzip.decompress(recording.read_bytes()))
    agent, said, seen = CATALOG.named(name), None, []
    for _, truth, evidence, _ in markers(path, agent):
        said = permission_mode.shown(agent.approvals, evidence.look, said)
        assert said is (truth == "skip")
        seen.append(truth)
    assert "skip" in seen


@pytest.mark.parametrize(
    ("name", "drawn", "before"),
    [
        ("claude", f"  ⏵⏵ bypass permissions on\n{RULE}\n❯ ‸\n  ⏵⏵ bypass permissions on\n{RULE}", False),
        ("claude", f"  ⏸ manual mode on\n{RULE}\n❯ ‸\n{RULE}", True),
        ("claude", "Do you want to proceed?\n❯ 1. Yes‸", True),
        ("codex", ">_ OpenAI Codex\n/project\n  permissions: YOLO mode\n\n› ‸", False),
        ("qwen", f"{RULE}\n! ‸\n{RULE}", True),
    ],
)
def test_quotes_dialogs_and_an_old_banner_change_nothing(name, drawn, before):
    agent, screen = CATALOG.named(name), Screen(60, 10)
    screen.feed((drawn.replace("\n", "\r\n").replace("‸", "\x1b7") + "\x1b8").encode())
    assert permission_mode.shown(agent.approvals, look_at(screen, agent.input), before) is before


@pytest.mark.parametrize(
    ("name", "mode"), [("claude", "bypassPermissions"), ("codex", "bypassPermissions"), ("qwen", "yolo")]
)
def test_a_hook_gives_the_mode_if_it_has_one(name, mode):
    signs = CATALOG.named(name).approvals
    assert permission_mode.told(signs, {"permission_mode": mode}, False) is True
    assert permission_mode.told(signs, {"permission_mode": "default"}, True) is False
    assert permission_mode.told(signs, {}, True) is True
