"""`token`: the credential of the rooms' HTTP API."""

from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.results import Done, Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.store.credentials import Credentials
from covey.workspace.environment import PaneEnvironment


class TokenArgs(Args):
    revoke: Annotated[bool, Field(description="end every such token instead")] = False


class TokenResult(Result):
    token: str
    url: str

    def plain(self) -> str:
        return f"{self.token}\nSend it as a bearer token to {self.url}. It is not shown again."


class Token(Tool[TokenArgs, TokenResult | Done]):
    name = "token"
    description = "Make a token with which a script can read rooms and post to them over HTTP."
    group = Group.OWNER
    over_mcp = False
    examples = ("token",)

    credentials: Credentials
    environment: PaneEnvironment

    async def plan(self, call: Call, args: TokenArgs) -> Plan[TokenResult | Done]:
        def act() -> TokenResult | Done:
            if args.revoke:
                self.credentials.revoke_all("rooms")
                return Done(done="No token for rooms works any more.")
            url = f"{self.environment.mcp_url.removesuffix('/mcp')}/api/rooms"
            return TokenResult(token=self.credentials.issue("rooms"), url=url)

        return Plan(f"{'revoke the tokens' if args.revoke else 'make a token'} for rooms", giving(act))
