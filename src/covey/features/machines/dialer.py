"""The near end of each link: run `ssh`, shake hands, and do so again whenever the link drops."""

import asyncio
import logging
import re
import socket
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Mapping
from contextlib import suppress

from covey import __version__, wire
from covey.base.backoff import Backoff
from covey.base.errors import CoveyError, LinkDownError
from covey.base.output_tail import OutputTail
from covey.base.signals import background, until
from covey.features.machines import ssh
from covey.features.machines.channel import Channel, ProtocolViolation
from covey.features.machines.machines import RESERVED, Machine, Machines
from covey.features.machines.protocol import MARK, FarGreeting, NearGreeting
from covey.features.machines.ssh import SshFailure
from covey.keeper.link import KeeperLink
from covey.workspace.workspaces import Workspaces

# For logging in, and for the far host to start and bring its panes back.
HANDSHAKE_SECONDS = 40.0
FIRST_PAUSE = 0.2
LONGEST_PAUSE = 30.0
NEEDS_PERSON_PAUSE = 300.0
# A link that held for this long was stable, and the pauses start again from the shortest.
STABLE_SECONDS = 5.0
log = logging.getLogger(__name__)


class _LinkFailed(Exception):
    def __init__(self, failure: SshFailure) -> None:
        self.failure = failure


def own_name() -> str:
    """Return this computer's host name, made into a valid name for a machine."""
    name = re.sub(r"[^a-z0-9]+", "-", socket.gethostname().partition(".")[0].lower()).strip("-")
    return (name if name[:1].isalpha() and name not in RESERVED else f"host-{name}")[:32].rstrip("-")


class Dialer:
    """Keeps a link open to each machine that this one reaches."""

    def __init__(self, machines: Machines, keeper: KeeperLink, workspaces: Workspaces) -> None:
        self._machines = machines
        self._keeper = keeper
        self._workspaces = workspaces
        self._loops: dict[Machine, asyncio.Task[None]] = {}
        machines.removed.connect(self._forget)

    def dial_all(self) -> None:
        for machine in self._machines.far():
            self._dial(machine, start=self._keeper.fresh)

    async def connect(self, machine: Machine, env: Mapping[str, str]) -> None:
        """Link now, and start Covey there if need be. `env` says where the person's `ssh` and its agent are."""
        if env:
            self._keeper.remember(machine.key, dict(env))
        if old := self._loops.pop(machine, None):
            old.cancel()
            await asyncio.wait([old])
        if machine in self._machines:
            self._dial(machine, start=True)
        await until(lambda: machine.state != "connecting", self._machines.changed, timeout=None)
        if machine.state != "connected":
            raise LinkDownError(machine.problem or f"The link to {machine.name} dropped as soon as it was made.")

    def _dial(self, machine: Machine, start: bool) -> None:
        self._machines.mark(machine, "connecting")
        if machine not in self._loops:
            self._loops[machine] = background(self._keep_linked(machine, start))

    def _forget(self, machine: Machine) -> None:
        machine.state = "down"
        machine.problem = f"{machine.name} has been removed."
        self._keeper.remember(machine.key, None)
        if loop := self._loops.pop(machine, None):
            loop.cancel()

    async def _keep_linked(self, machine: Machine, start: bool) -> None:
        backoff = Backoff(FIRST_PAUSE, LONGEST_PAUSE, growth=1.5)
        while True:
            try:
                if await self._link(machine, start) > STABLE_SECONDS:
                    backoff.reset()
                # A Covey that is stopped there from now on was stopped on purpose.
                start = False
                failure = SshFailure("It dropped, and Covey is trying again.")
            except _LinkFailed as failed:
                failure = failed.failure
            except Exception:
                log.exception("The link to %s failed", machine.name)
                failure = SshFailure("It failed inside this host; see host.log.")
            if failure.sentence != machine.problem:
                log.info("The link to %s is down. %s", machine.name, failure.sentence)
            self._machines.mark(machine, "down", failure.sentence)
            await (asyncio.sleep(NEEDS_PERSON_PAUSE) if failure.needs_person else backoff.wait())

    async def _link(self, machine: Machine, start: bool) -> float:
        """Run one link from beginning to end, and return how long it held."""
        env = self._keeper.memory.get(machine.key) or self._workspaces.latest_environment()
        # A socket and not two pipes, so that both ends of a link are the same kind of stream.
        ours, theirs = socket.socketpair()
        with theirs:
            reader, writer = await asyncio.open_unix_connection(sock=ours, limit=1 << 20)
            try:
                process = await asyncio.create_subprocess_exec(
                    *("/usr/bin/env", *ssh.relay(machine.target or "", machine.command, start)),
                    env={**env, **ssh.UNATTENDED},
                    stdin=theirs.fileno(),
                    stdout=theirs.fileno(),
                    stderr=PIPE,
                    start_new_session=True,
                )
            except BaseException as error:
                writer.close()
                if isinstance(error, OSError):
                    raise _LinkFailed(SshFailure(f"`ssh` cannot be run: {error.strerror}.")) from error
                raise
        errors = OutputTail(process.stderr)
        try:
            return await self._greet_and_serve(machine, reader, writer, start)
        except (asyncio.IncompleteReadError, ConnectionError):
            raise _LinkFailed(await _ssh_failure(machine, process, errors)) from None
        except TimeoutError:
            raise _LinkFailed(SshFailure(f"{machine.name} did not answer in {HANDSHAKE_SECONDS:.0f} s.")) from None
        except (ProtocolViolation, ValueError, asyncio.LimitOverrunError) as error:
            what = error if isinstance(error, ProtocolViolation) else "a greeting that cannot be read"
            raise _LinkFailed(SshFailure(f"{machine.name} sent {what}; upgrade Covey on both machines.")) from None
        except CoveyError as error:
            raise _LinkFailed(SshFailure(f"On {machine.name}: {error}")) from None
        finally:
            writer.close()
            with suppress(ProcessLookupError):
                process.terminate()

    async def _greet_and_serve(
        self, machine: Machine, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, start: bool
    ) -> float:
        async with asyncio.timeout(HANDSHAKE_SECONDS):
            await reader.readuntil(MARK)
            self._recognise(machine, FarGreeting.model_validate_json(await reader.readuntil()))
        hello = NearGreeting(
            identity=self._machines.identity,
            name=machine.alias or own_name(),
            your_name=machine.name,
            your_number=machine.id,
            start=start,
        )
        if writer.is_closing():
            raise ConnectionResetError
        writer.write(hello.packed() + b"\n")
        channel = Channel(reader, writer, wire.MAX_PAYLOAD)
        serving = asyncio.create_task(self._machines.serve(machine, channel))
        try:
            async with asyncio.timeout(HANDSHAKE_SECONDS):
                await channel.ask("ready")
            began = time.monotonic()
            if not channel.closed:
                self._machines.mark(machine, "connected")
            await asyncio.wait([serving])
            return time.monotonic() - began
        finally:
            channel.close()
            await serving

    def _recognise(self, machine: Machine, greeting: FarGreeting) -> None:
        if greeting.version != __version__:
            raise _LinkFailed(ssh.other_version(machine.name, greeting.version))
        if greeting.identity == machine.identity:
            return
        if greeting.identity == self._machines.identity:
            raise _LinkFailed(SshFailure(f"{machine.target} leads back to this very Covey.", needs_person=True))
        if twin := next((one for one in self._machines.far() if one.identity == greeting.identity), None):
            raise _LinkFailed(SshFailure(f"{machine.target} is already linked, as {twin.name}.", needs_person=True))
        if machine.identity is None:
            self._machines.keep_number(machine)
        # A Covey that was set up afresh counts its letters from the start.
        machine.identity = greeting.identity
        machine.received = 0
        machine.receipt = None
        self._machines.save(machine)


async def _ssh_failure(machine: Machine, process: Process, errors: OutputTail) -> SshFailure:
    with suppress(TimeoutError):
        async with asyncio.timeout(2):
            await process.wait()
    said = await errors.text()
    if said.startswith(("env: ", "/usr/bin/env: ")):
        return SshFailure("There is no `ssh` on this machine's PATH; install OpenSSH's client.", needs_person=True)
    return ssh.failure(machine.name, machine.target or "", process.returncode, said)
