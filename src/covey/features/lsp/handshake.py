"""What Covey tells a server about itself, and how it answers the server's questions."""

import os
from typing import Any

from covey import __version__
from covey.features.lsp.definitions import ServerKind
from covey.features.lsp.text import Json, uri_of

_KINDS = {"symbolKind": {"valueSet": list(range(1, 27))}}
_LINKS = {"linkSupport": True}
# These need only an answer.
ACKNOWLEDGED = (
    *("client/registerCapability", "client/unregisterCapability", "window/showMessageRequest"),
    *(f"workspace/{what}/refresh" for what in ("diagnostic", "semanticTokens", "inlayHint", "codeLens")),
)


def folders(root: str) -> list[Json]:
    return [{"uri": uri_of(root), "name": os.path.basename(root)}]


def initialize_params(root: str, kind: ServerKind) -> Json:
    # A server that is told that diagnostics can be pulled may stop sending them.
    pulls = {"diagnostic": {"dynamicRegistration": kind.diagnostics == "pull"}} if kind.diagnostics != "push" else {}
    return {
        "processId": os.getpid(),
        "clientInfo": {"name": "Covey", "version": __version__},
        "rootUri": uri_of(root),
        "workspaceFolders": folders(root),
        "initializationOptions": kind.options,
        "capabilities": {
            "window": {"workDoneProgress": True},
            "experimental": {"serverStatusNotification": True},
            "workspace": {
                "configuration": True,
                "workspaceFolders": True,
                "symbol": _KINDS,
                "workspaceEdit": {"documentChanges": True},
                "didChangeWatchedFiles": {"dynamicRegistration": True, "relativePatternSupport": True},
            },
            "textDocument": {
                "synchronization": {},
                "hover": {"contentFormat": ["plaintext", "markdown"]},
                "definition": _LINKS,
                "typeDefinition": _LINKS,
                "implementation": _LINKS,
                "references": {},
                "callHierarchy": {},
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": True, **_KINDS},
                "rename": {},
                "publishDiagnostics": {"versionSupport": True},
                **pulls,
            },
        },
    }


def configuration(kind: ServerKind, params: Json) -> list[object]:
    """Return the sections of a server's settings that it asks for."""

    def section(name: str | None) -> object:
        found: Any = kind.settings
        if name:
            for key in name.split("."):
                found = found.get(key) if isinstance(found, dict) else None
        return found

    return [section(item.get("section")) for item in params["items"]]
