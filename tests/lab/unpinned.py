"""Agents that are too large to install for every test run. The tests use their recordings.

To record one, put its maker's program in a folder under /opt, and that folder on PATH inside scripts/isolated.
"""

import json

from tests.lab.agents import KEY, QUESTION, Agent
from tests.lab.script import Json, ToolCall


class Copilot(Agent):
    name = "copilot"
    ready, interrupt = "╹▀", "\x03"

    @property
    def env(self) -> dict[str, str]:
        provider = {"COPILOT_PROVIDER_BASE_URL": self.chat_url, "COPILOT_PROVIDER_API_KEY": KEY}
        return provider | {"COPILOT_MODEL": "scripted-model", "COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}

    def configure(self, *, trusted: bool = True) -> None:
        self._write(".copilot/config.json", json.dumps({"trustedFolders": [str(self.folder)] if trusted else []}))

    def shell(self, command: str) -> ToolCall:
        return ToolCall("bash", {"command": command, "description": "Run the test command"})

    def mcp(self, tool: str, arguments: Json | None = None) -> ToolCall:
        return ToolCall(f"covey-{tool}", arguments or {})

    def question(self) -> ToolCall:
        schema = {"properties": {"colour": {"type": "string", "enum": ["Red", "Blue"]}}}
        return ToolCall("ask_user", {"message": QUESTION["question"], "requestedSchema": schema})


class Crush(Agent):
    name = "crush"
    ready, asks, interrupt = "ctrl+", "Permission Required", "\x1b\x1b"

    @property
    def env(self) -> dict[str, str]:
        return {"CRUSH_DISABLE_PROVIDER_AUTO_UPDATE": "1", "CRUSH_DISABLE_METRICS": "1"}

    def configure(self, *, trusted: bool = True) -> None:
        models = [{"id": "scripted-model", "name": "scripted-model", "context_window": 200_000}]
        provider = {"type": "openai-compat", "base_url": self.chat_url, "api_key": KEY, "models": models}
        chosen = {"provider": "scripted", "model": "scripted-model"}
        settings = {"providers": {"scripted": provider}, "models": {"large": chosen, "small": chosen}}
        self._write(".config/crush/crush.json", json.dumps(settings))

    def shell(self, command: str) -> ToolCall:
        return ToolCall("bash", {"command": command, "description": "Run the test command"})

    def mcp(self, tool: str, arguments: Json | None = None) -> ToolCall:
        return ToolCall(f"mcp_covey_{tool}", arguments or {})

    def question(self) -> ToolCall:
        raise NotImplementedError


class Omp(Agent):
    name = "omp"
    ready, asks = "π", "❯ Approve"

    @property
    def env(self) -> dict[str, str]:
        return {}

    def configure(self, *, trusted: bool = True) -> None:
        models = [{"id": "scripted-model"}]
        provider = {"baseUrl": self.chat_url, "api": "openai-completions", "apiKey": KEY, "models": models}
        # JSON is YAML.
        self._write(".omp/agent/models.yml", json.dumps({"providers": {"scripted": provider}}))
        settings = {
            "modelRoles": {"default": "scripted/scripted-model"},
            "startup": {"setupWizard": False, "checkUpdate": False},
            "tools": {"approvalMode": "always-ask"},
        }
        self._write(".omp/agent/config.yml", json.dumps(settings))

    def shell(self, command: str) -> ToolCall:
        return ToolCall("bash", {"command": command})

    def mcp(self, tool: str, arguments: Json | None = None) -> ToolCall:
        return ToolCall(f"mcp__covey_{tool}", arguments or {})

    def question(self) -> ToolCall:
        return ToolCall("ask", {"i": "Asking", "questions": [{**QUESTION, "id": "colour"}]})


UNPINNED: list[type[Agent]] = [Copilot, Crush, Omp]
