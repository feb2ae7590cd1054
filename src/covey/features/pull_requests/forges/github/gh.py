"""Running the person's `gh`, which alone knows their token."""

import asyncio
import json
import re
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from covey.base.errors import CoveyError, ForgeUnreachableError, NotInstalledError
from covey.base.subprocesses import Captured, capture
from covey.base.text import one_line
from covey.features.pull_requests.forges.github.failures import not_signed_in, unreachable
from covey.features.pull_requests.forges.github.hosts import LOCAL_HOST, VARIABLES
from covey.features.pull_requests.forges.github.messages import Reply, Request
from covey.features.pull_requests.forges.interface import MAX_LOG_BYTES, GitLogin

ANSWER_SECONDS = 45
LOG_SECONDS = 120
MAX_BODY_BYTES = 2 * MAX_LOG_BYTES
"""Twice a log's size, because about half of one is timestamps."""
# These overrule each setting that would add to gh's output, or make it do more than the one request.
_PLAIN = {
    "GH_FORCE_TTY": "",
    "CLICOLOR_FORCE": "0",
    "GH_PAGER": "cat",
    "GH_DEBUG": "0",
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_NO_EXTENSION_UPDATE_NOTIFIER": "1",
    "GH_TELEMETRY": "0",
}
# Without this a new gh refuses to print a coloured log. An old one does not know it.
_ALLOW_ESCAPES = "--allow-escape-sequences"
_NEEDS_LOGIN = 4
_HEAD = re.compile(rb"HTTP/[\d.]+ (\d{3})[^\n]*\n((?:[^\r\n]+\r\n)*)\r\n")


class Transport(Protocol):
    """What carries a request to GitHub."""

    async def send(self, request: Request) -> Reply:
        """Return GitHub's reply, whatever its status, or raise if there was none."""


@dataclass(frozen=True)
class Gh:
    """The transport that runs `gh api`."""

    host: str
    env: Mapping[str, str]

    async def send(self, request: Request) -> Reply:
        if request.is_log:
            done = await self._run(request, _ALLOW_ESCAPES)
            if f"unknown flag: {_ALLOW_ESCAPES}".encode() in done.stderr:
                done = await self._run(request)
        else:
            done = await self._run(request)
        head = _HEAD.match(done.stdout)
        if not head:
            raise self._failure(done)
        status = int(head[1])
        if request.is_log and status == 200 and done.code:
            # Unlike JSON, a log that broke off would pass for a whole one.
            raise self._failure(done)
        lines = (line.partition(":") for line in head[2].decode(errors="replace").splitlines())
        headers = {name.lower(): value.strip() for name, _, value in lines}
        return Reply(status, headers, done.stdout[head.end() :][-MAX_BODY_BYTES:])

    async def _run(self, request: Request, *options: str) -> Captured:
        program = await asyncio.to_thread(_find, self.env)
        if not program:
            raise NotInstalledError(
                "GitHub's gh is not on PATH; install it from cli.github.com and run `gh auth login`."
            )
        argv = [program, "api", "--include", "--method", request.method, *options, request.path]
        body = None
        if request.body is not None:
            argv += ["--input", "-"]
            body = json.dumps(request.body).encode()
        # `--hostname` would refuse a host with a port.
        env = {**self.env, **_PLAIN, "GH_HOST": self.host}
        seconds = LOG_SECONDS if request.is_log else ANSWER_SECONDS
        try:
            done = await capture(argv, env, seconds, stdin=body, tail=MAX_BODY_BYTES)
        except OSError as error:
            raise NotInstalledError(f"{program} cannot be run ({error.strerror}); install gh again.") from None
        if done is None:
            raise unreachable(self.host, "no answer in time")
        return done

    def _failure(self, done: Captured) -> CoveyError:
        if done.code == _NEEDS_LOGIN:
            return not_signed_in(self.host)
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        # Only the last cause is told. The text before it has the address, which for a log is a signed one.
        cause = one_line(complaint.rpartition(": ")[2], 200).rstrip(".")
        if re.match(r'(Get|Post) "|error connecting', complaint) or done.stdout.startswith(b"HTTP/"):
            return unreachable(self.host, cause or "the answer broke off")
        return ForgeUnreachableError(
            f"gh gave no answer from {self.host} ({cause or f'exit code {done.code}'}); see what `gh auth status` says."
        )


def git_login(host: str, env: Mapping[str, str]) -> GitLogin:
    helper = f"{shlex.quote(_find(env) or 'gh')} auth git-credential"
    if host == LOCAL_HOST:
        # gh's helper answers only for HTTPS, even about the host that gh itself reaches without it.
        helper = f"sed 's/^protocol=http$/protocol=https/' | {helper}"
    return GitLogin(f"!{helper}", {name: env[name] for name in VARIABLES if name in env} | _PLAIN)


def _find(env: Mapping[str, str]) -> str | None:
    # A relative folder would be looked for wherever the host happens to run.
    folders = [folder for folder in env.get("PATH", "").split(":") if folder.startswith("/")]
    return shutil.which("gh", path=":".join(folders))
