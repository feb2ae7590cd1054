"""Who may push to a repository. Being a member or a collaborator does not prove it: either may be a mere reader."""

import re
import time
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from covey.base.errors import ForgeRefusedError
from covey.features.pull_requests.forges.github.api import Api
from covey.features.pull_requests.forges.github.messages import Actor, Node
from covey.features.pull_requests.forges.github.queries import ACTOR

WRITING_PERMISSIONS = ("ADMIN", "MAINTAIN", "WRITE")
AUTHORSHIP = f"authorAssociation author {ACTOR} editor {ACTOR}"
REMEMBERED_SECONDS = 120
MAX_INQUIRIES = 20
"""People asked about in one go. Each is a request, and anyone can comment on a public repository."""
_LOGIN = re.compile(r"\w[\w-]*", re.ASCII)


class Authored(Node):
    """Text that someone wrote, and that someone else may have edited."""

    author_association: str
    author: Actor | None
    editor: Actor | None

    @property
    def people(self) -> set[str]:
        """The logins that answer for the text. There are none if an app had a hand in it, as it may quote anyone."""
        actors = [self.author, self.editor or self.author]
        if all(actor and actor.kind == "User" for actor in actors):
            return {actor.login for actor in actors if actor}
        return set()

    def is_by(self, writers: set[str]) -> bool:
        return bool(self.people) and self.people <= writers


class Access(Node):
    """A repository, and what the login may do with it."""

    name_with_owner: str
    viewer_permission: str | None
    """None for an app's token."""

    @property
    def may_write(self) -> bool:
        return self.viewer_permission is None or self.viewer_permission in WRITING_PERMISSIONS


class _Permission(BaseModel):
    permission: str


class Writers:
    """The people whom GitHub has lately confirmed, or denied, as able to push."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._remembered: dict[tuple[str, str], tuple[float, bool]] = {}

    async def among(self, access: Access, texts: Sequence[Authored], stated: Mapping[str, bool]) -> set[str]:
        """Return the writers among some texts' people. `stated` is what GitHub has said already, by login.

        A failure that may pass is raised, so that a writer's comment is not taken for a stranger's for good.
        """
        repository = access.name_with_owner
        known = {repository.partition("/")[0]: True, **stated}
        # GitHub tells only those who can push who else can.
        if access.may_write:
            now = time.monotonic()
            self._remembered = {key: entry for key, entry in self._remembered.items() if entry[0] > now}
            known = {login: can for (name, login), (_, can) in self._remembered.items() if name == repository} | known
            # Others are asked about too, because a private member is not always shown as one.
            likely_first = sorted(texts, key=lambda text: text.author_association not in ("MEMBER", "COLLABORATOR"))
            unknown = dict.fromkeys(login for text in likely_first for login in text.people if login not in known)
            for login in list(unknown)[:MAX_INQUIRIES]:
                known[login] = await self._inquire(repository, login)
                self._remembered[repository, login] = (now + REMEMBERED_SECONDS, known[login])
        return {login for login, can_write in known.items() if can_write}

    async def _inquire(self, repository: str, login: str) -> bool:
        if not _LOGIN.fullmatch(login):
            return False
        try:
            reply = await self._api.rest("GET", repository, f"collaborators/{login}/permission")
        except ForgeRefusedError:
            return False
        return reply.status == 200 and self._api.parse(_Permission, reply.body).permission in ("admin", "write")
