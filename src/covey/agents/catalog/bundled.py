"""The code that an agent's file can name. Each module is imported only when an agent first needs it."""

HOOK_DIALECTS = {
    "claude": "covey.agents.hooks.claude",
    "codex": "covey.agents.hooks.codex",
    "covey": "covey.agents.hooks.covey",
    "gemini": "covey.agents.hooks.gemini",
    "grok": "covey.agents.hooks.grok",
    "qwen": "covey.agents.hooks.qwen",
}
"""The values of `hooks`, each with the module that implements `hooks.Dialect`."""

TRANSCRIPT_FORMATS = {
    "claude": "covey.agents.transcripts.claude",
    "codex": "covey.agents.transcripts.codex",
    "copilot": "covey.agents.transcripts.copilot",
    "crush": "covey.agents.transcripts.crush",
    "gemini": "covey.agents.transcripts.gemini",
    "grok": "covey.agents.transcripts.grok",
    "omp": "covey.agents.transcripts.omp",
    "opencode": "covey.agents.transcripts.opencode",
    "pi": "covey.agents.transcripts.pi",
    "qwen": "covey.agents.transcripts.qwen",
}
"""The values of `transcript`, each with the module that exports its `FORMAT`."""

PLUGINS = ("limits/claude.mjs", "opencode.mjs", "pi.mjs", "report.mjs")
"""The files in `agents/plugins/` that `launch.plugins` can list."""
