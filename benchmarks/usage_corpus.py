"""Months of Claude Code's transcripts, made up from a seed, with the totals that a report of them must give.

They have what makes counting hard: a row for each block of a message, resumed conversations that begin with a copy of
an earlier one, and subagents in files of their own. Most of the bytes are tools' results, as in real ones.
"""

import json
import random
import time
import uuid
from collections import Counter
from pathlib import Path

from covey.agents.transcripts.lines import dashed

MODELS = ("claude-opus-4-5-20251101", "claude-opus-4-5-20251101", "claude-haiku-4-5-20251001")
DAYS = 90
PROJECTS = 12
_WORDS = ("def", "return", "self", "import", '"name"', "=", "(value):", "\n", "\t", "if", "for", "the", "usage", "→")


def _line(record: dict) -> str:
    return json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n"


class Corpus:
    def __init__(self, home: Path) -> None:
        self.totals: Counter[str] = Counter()
        self.files: list[Path] = []
        self._projects = home / ".claude/projects"
        self._random = random.Random(1)
        self._text = " ".join(self._random.choices(_WORDS, k=100_000))

    def write(self, size: int) -> None:
        """Write conversations until they take this many bytes."""
        earlier: list[str] = []
        while size > 0:
            folder = f"/home/someone/project-{self._random.randrange(PROJECTS)}"
            moment = time.time() - self._random.uniform(1, DAYS) * 86400
            path = self._projects / dashed(folder) / f"{self._uuid()}.jsonl"
            own = self._requests(folder, path.stem, moment, int(self._random.expovariate(1 / 100)) + 2)
            copied = earlier if self._random.random() < 0.1 else []
            size -= self._save(path, copied + own)
            earlier = own
            if self._random.random() < 0.3:
                helper = path.with_suffix("") / "subagents/agent-1.jsonl"
                size -= self._save(helper, self._requests(folder, path.stem, moment, 20, is_subagent=True))

    def add_turn(self) -> None:
        """Go on with a conversation, as happens between two reports."""
        path = self.files[0]
        with path.open("a", encoding="utf-8") as file:
            file.writelines(self._requests("/home/someone/project-0", path.stem, time.time() - 600, 10))

    def _save(self, path: Path, lines: list[str]) -> int:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.files.append(path)
        return path.write_bytes("".join(lines).encode())

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def _words(self, mean: int) -> str:
        start = self._random.randrange(len(self._text) // 2)
        return self._text[start : start + int(self._random.expovariate(1 / mean)) + 1]

    def _requests(self, folder: str, session: str, moment: float, count: int, is_subagent: bool = False) -> list[str]:
        between = self._random.randrange
        model = self._random.choice(MODELS)
        lines = []

        def add(kind: str, message: dict, **more: object) -> None:
            stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(moment))
            start = {"parentUuid": self._uuid(), "isSidechain": is_subagent, "userType": "external", "cwd": folder}
            start |= {"sessionId": session, "version": "2.1.358", "gitBranch": "main", "message": message}
            lines.append(_line(start | more | {"type": kind, "uuid": self._uuid(), "timestamp": stamp}))

        add("user", {"role": "user", "content": self._words(300)})
        for _ in range(count):
            moment += between(2, 40)
            name = f"{self._random.getrandbits(96):024x}"
            used = {"input": between(1, 50), "output": between(20, 1500)}
            used |= {"cache_read": between(10_000, 150_000), "cache_write": between(4000)}
            self.totals.update(used)
            call = {"type": "tool_use", "id": f"toolu_{name}", "name": "Bash", "input": {"command": self._words(400)}}
            thought = {"type": "thinking", "thinking": self._words(600), "signature": name * 12}
            for block in [thought, {"type": "text", "text": self._words(200)}, call][between(3) :]:
                usage = {
                    "input_tokens": used["input"],
                    "cache_creation_input_tokens": used["cache_write"],
                    "cache_read_input_tokens": used["cache_read"],
                    "cache_creation": {
                        "ephemeral_5m_input_tokens": used["cache_write"],
                        "ephemeral_1h_input_tokens": 0,
                    },
                    "output_tokens": used["output"] if block is call else 1,
                    "service_tier": "standard",
                }
                message = {"model": model, "id": f"msg_{name}", "type": "message", "role": "assistant"}
                add("assistant", message | {"content": [block], "usage": usage}, requestId=f"req_{name}")
            output = self._words(2500)
            result = {"tool_use_id": call["id"], "type": "tool_result", "content": output}
            add("user", {"role": "user", "content": [result]}, toolUseResult={"stdout": output, "stderr": ""})
        return lines
