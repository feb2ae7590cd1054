"""What `lsp` and `lsp_rename` share: getting a server that is installed and allowed."""

import shlex

from covey.access.approvals.cards import DENY, Card, Choice
from covey.access.approvals.queue import Approvals
from covey.access.approvals.trust import Trust
from covey.access.policy.policy import Risk
from covey.api.owner_approval import Acted, Undecided, await_owner
from covey.api.results import Result
from covey.api.scope import WorkspaceResolver
from covey.api.tool import A, Call, Plan, Tool
from covey.base.errors import NotInstalledError
from covey.base.hints import advice, use
from covey.base.ids import ApprovalId, Sentence
from covey.features.lsp.finder import ServerFinder, ServerMissing, ServerUntrusted
from covey.features.lsp.pool import ServerPool
from covey.features.lsp.positions import PositionArgs
from covey.features.lsp.programs import ServerPrograms
from covey.features.lsp.projects import Project
from covey.features.lsp.trust import ServerGrant
from covey.features.lsp.views import NotYet
from covey.workspace.workspaces import Workspaces

# A question that has waited for the owner gets this long with the server, even if its own time has run out.
_LEAST_SECONDS = 8.0


class _TrustAsked(Result):
    """The card that asks whether a server may start. No caller sees this result."""

    approval: ApprovalId


def seconds_for(call: Call, args: PositionArgs) -> float:
    """Return the time that the server has to answer. A timeout of 0 only means not to wait for the owner."""
    return max(call.time_left(args), min(args.timeout or _LEAST_SECONDS, _LEAST_SECONDS))


class CodeTool(Tool[A, Result]):
    """A tool that asks a language server. Its `follow` calls `await_trust`, and declares the result."""

    finder: ServerFinder
    pool: ServerPool
    programs: ServerPrograms
    trust: Trust[ServerGrant]
    resolver: WorkspaceResolver
    workspaces: Workspaces
    approvals: Approvals

    def callers_folder(self, call: Call) -> str:
        return self.resolver.here(call) or self.resolver.workspace(call).folder

    def is_elsewhere(self, call: Call, project: Project, path: str) -> bool:
        """Whether a path is outside the caller's workspace."""
        own = next((one for one in self.workspaces if one.id == call.workspace), None)
        return call.leaves(project.opened.workspace.id) and not (own and self.workspaces.contains(own, path))

    def plan_without_server(self, lack: ServerMissing | ServerUntrusted, call: Call, args: A) -> Plan[Result]:
        """Plan to install the server or to ask whether it may start, and then to make the call again."""
        given = args.model_dump(exclude_defaults=True)
        if isinstance(lack, ServerUntrusted):
            return self._plan_asking(lack, call, given)
        command = lack.command
        if command is None:
            raise NotInstalledError(str(lack))
        project = lack.project

        async def install() -> Result:
            env = await self.workspaces.environment(project.opened.workspace)
            if await self.programs.install(project.language, command, env, call.time_left(args)):
                return await call.also(self.name, given)
            return NotYet(reason=f"the server for {project.language.name} is being installed")

        return Plan(f"install the language server for {project.language.name}", install, risk=Risk(harmless=True))

    def _plan_asking(self, lack: ServerUntrusted, call: Call, given: dict[str, object]) -> Plan[Result]:
        launch = lack.launch
        grant = lack.question.grant
        sentence = f"start {launch.program.name} in {launch.project.root}"
        arguments = " ".join(f"{name}={value}" for name, value in given.items() if name != "timeout")
        asker = "You want" if call.caller.is_owner else f"{call.caller.name} wants"
        label = "Allow in this folder" if grant.root else "Allow"

        def remember() -> None:
            if grant not in self.trust:
                self.trust.remember(grant)
                # Whoever else waits for this server has had their answer too.
                for other in list(self.approvals.pending.values()):
                    if other.card.single == grant and other.card is not card:
                        self.approvals.decide(other, "allow")

        card = Card(
            call.caller,
            self.name,
            f"{asker} to {sentence}.",
            f"{shlex.join(launch.program.argv)}\n\nFor: {self.name} {arguments}",
            lack.question.warning,
            choices=(DENY, Choice("allow", label, "allowed", then=remember)),
            single=grant,
            heavy=True,
        )

        async def allowed() -> Acted:
            return Acted(lambda waiter, seconds: call.also(self.name, given))

        async def ask() -> Result:
            return _TrustAsked(approval=self.approvals.ask(card, allowed).id)

        return Plan(sentence, ask, risk=Risk(harmless=True), queued=True)

    async def await_trust(self, call: Call, result: Result, seconds: float) -> Result:
        """Wait for the owner's answer if the call put up a card. Any other result is returned as it is."""
        if not isinstance(result, _TrustAsked):
            return result
        approval = self.approvals.get(result.approval)
        if not call.caller.is_owner:
            return await await_owner(self.approvals, approval, call, seconds)
        # The owner is at this very prompt, and would only see it hang.
        approval.told_pending = True
        reason = Sentence(
            f"{approval.card.warning} ",
            advice(use("covey approve", approval.id), in_page="Its card"),
            " allows it; then ask again.",
        )
        return Undecided(status="pending", approval=approval.id, reason=reason)
