"""Telling whether a site is a Gitea or a Forgejo."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from covey.features.pull_requests.forges.gitea.api import Api
from covey.features.pull_requests.forges.gitea.connection import Login
from covey.features.pull_requests.forges.gitea.shapes import Complaint, Settings
from covey.features.pull_requests.forges.quota import Quota

# What a server that shows nothing to visitors answers to every request.
SIGN_IN_FIRST = "only signed in user is allowed to call apis"


async def is_gitea(url: str, env: Mapping[str, str]) -> bool:
    """Ask whether a site is a Gitea or a Forgejo, without sending any token."""
    async with Api(Login(url, ""), env, Quota(urlsplit(url).netloc)).session() as session:
        # Many other servers answer at /api/v1/version.
        answer = await session.send("GET", "/api/v1/settings/api")
    if answer.status == 200:
        return answer.as_shape(Settings) is not None
    complaint = answer.as_shape(Complaint)
    return complaint is not None and SIGN_IN_FIRST in complaint.message.lower()
