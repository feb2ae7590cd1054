"""`pr fork`: make the person's own fork of a repository that they may not push to."""

from covey.access.policy.policy import Risk
from covey.api.results import Done
from covey.api.tool import Call, Plan
from covey.features.pull_requests.forges.addresses import with_repository
from covey.features.pull_requests.references import Projects
from covey.features.pull_requests.remotes import is_same, without_login
from covey.features.pull_requests.tools.base import PullsArgs, PullTool
from covey.git.program import off_loop
from covey.workspace.names import numbered


class Forked(Done):
    repository: str
    remote: str


class ForkRepository(PullTool[PullsArgs, Forked]):
    action = "fork"
    summary = "Make your fork of the workspace's repository, and add a remote for it."
    positional = ()
    over_mcp = False
    examples = ("pr fork",)

    projects: Projects

    async def plan(self, call: Call, args: PullsArgs) -> Plan[Forked]:
        project = await self.projects.of(self.resolver.workspace(call, args.workspace))
        origin = project.remote

        async def act() -> Forked:
            fork = await project.forge.fork(project.repository)
            siblings = await project.remotes.on(origin.site)
            name = next((one.name for one in siblings if is_same(one.push_repository, fork.name)), None)
            if name is None:
                name = next(name for name in numbered("fork") if name not in project.remotes.names)
                url = with_repository(without_login(origin.url), origin.repository, fork.name)
                await off_loop(project.checkout.git.run, "remote", "add", "--", name, url)
            return Forked(repository=fork.name, remote=name, done=f"Your fork is {fork.name}, as the remote {name}.")

        risk = Risk("This makes a repository under your name.")
        return Plan(f"fork {project.repository} on {origin.site.host}", act, risk=risk)
