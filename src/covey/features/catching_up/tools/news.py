"""`news`: what the page and the terminal UI show to a person who catches up."""

from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.redaction_kinds import Prose
from covey.api.tool import Call, Plan, Tool
from covey.base.durations import moment_in
from covey.features.catching_up.catching_up import CatchingUp
from covey.features.catching_up.views import News
from covey.features.usage.tools.usage import Since


class NewsArgs(Args):
    since: Since | None = None


class NewsResult(Prose):
    news: News


class ShowNews(Tool[NewsArgs, NewsResult]):
    name = "news"
    description = "What has finished, failed and landed since the person last looked, and what it cost."
    group = Group.PAGE
    over_mcp = False

    catching_up: CatchingUp

    async def plan(self, call: Call, args: NewsArgs) -> Plan[NewsResult]:
        since = moment_in(args.since) if args.since else None

        async def act() -> NewsResult:
            return NewsResult(news=await self.catching_up.news(since))

        return Plan("catch up", act)
