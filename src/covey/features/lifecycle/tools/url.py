"""`url`: make a link that signs a browser in."""

from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.lifecycle import HostLifecycle
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.store.credentials import Credentials


class SignInLink(Result):
    """A link that signs one browser in."""

    url: str

    def plain(self) -> str:
        return self.url


class Url(Tool[Args, SignInLink]):
    name = "url"
    description = "Print a link that signs one browser in. It works once, for 15 minutes."
    group = Group.OWNER
    over_mcp = False
    examples = ("url",)
    known_as = ("login", "link", "web")

    credentials: Credentials
    lifecycle: HostLifecycle

    async def plan(self, call: Call, args: Args) -> Plan[SignInLink]:
        def link() -> SignInLink:
            return SignInLink(url=f"{self.lifecycle.url}/#code={self.credentials.issue('sign-in')}")

        return Plan("make a sign-in link", giving(link))
