"""The stand-in as a whole: its login, its rate limits, and the ways in which a test can make it fail."""

import itertools
import json
import shutil
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from covey.features.pull_requests.forges.github.failures import unreachable
from covey.features.pull_requests.forges.github.messages import Reply
from tests.lab.forges import AUTHOR, MAINTAINER, ForgeLab
from tests.lab.forges.github import rest
from tests.lab.forges.github.proxy import Proxy
from tests.lab.forges.github.repository import GitHubRepo
from tests.lab.forges.github.state import HOST, Answer, Exchange

GH = shutil.which(Path(__file__).parents[4] / ".tools/gh/bin/gh") or shutil.which("gh")
TOKEN = "made-up-github-token"
HOUR = 3600
SECONDARY_LIMIT = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
TIMEOUT = "Something went wrong while executing your query. This may be the result of a timeout."


@dataclass
class Allowance:
    """What has been used of one API's hour."""

    used: int = 0
    reset: int = 0


class GitHubLab(ForgeLab):
    """The attributes with docstrings are for tests to read or set. On leaving, any violation fails the test."""

    keeps_logs = True

    def __init__(self, folder: Path):
        assert GH, "These tests need gh; run scripts/setup."
        self.folder = folder
        self.programs = [Path(GH).parent]
        self.points_used = 0
        """GraphQL's points and REST's requests, together."""
        self.requests = []
        """An `Exchange` for each request to the API."""
        self.strays = []
        """The addresses of other hosts that the proxy was asked for."""
        self.violations = []
        """Departures from the published schemas, by a client or by the stand-in."""
        self.token = TOKEN
        """The token that is accepted. Another value revokes the login."""
        self.limit = 5000
        """Each API's hourly limit, or None as on an Enterprise server without limits."""
        self.page_size = 100
        """The most that any page holds, whatever was asked for."""
        self.is_offline = False
        """While this is set, connections are dropped unanswered, git's too."""
        self.may_read_checks = True
        """False as for a fine-grained token."""
        self.most_points = None
        """A query that costs more than this times out."""
        self.fork_delay = 0
        """How many queries find a new fork empty."""
        self.repositories = {}
        self.stored_logs = {}
        self.lock = threading.RLock()
        self.next_id = itertools.count(1000).__next__
        self._allowances = {"graphql": Allowance(), "core": Allowance()}
        self._scripted = []
        self._create_failure = None
        self._last_moment = 0

    def __enter__(self):
        self._proxy = Proxy(self)
        self.env = {
            "GH_HOST": HOST,
            "GH_TOKEN": TOKEN,
            # Git reads only the one in lower case. `localhost` among the exceptions would match `github.localhost`.
            **dict.fromkeys(["HTTP_PROXY", "http_proxy"], self._proxy.url),
            **dict.fromkeys(["NO_PROXY", "no_proxy"], "127.0.0.1"),
        }
        return self

    def __exit__(self, *exception):
        self._proxy.close()
        assert not self.violations, "GitHub's published schemas were violated:\n" + "\n".join(self.violations)

    def host(self, repo, author_can_push=True):
        with self.lock:
            name = f"{MAINTAINER}/project-{len(self.repositories) + 1}"
            hosted = GitHubRepo(self, name, [AUTHOR] if author_can_push else [])
            hosted.push(repo, "main:refs/heads/main")
            return hosted

    def now(self):
        """Return the time as GitHub writes it, to the second, and later than at the last call."""
        self._last_moment = max(int(time.time()), self._last_moment + 1)
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._last_moment))

    def set_quota(self, remaining, reset_in=HOUR, resource="graphql"):
        """Act as if other programs had used the rest. The resource of the REST API is `core`."""
        self._allowances[resource] = Allowance(self.limit - remaining, int(time.time() + reset_in))

    def limit_next(self, retry_after=None, status=403):
        """Refuse the next request for a secondary rate limit."""
        self.answer_next(status, {"message": SECONDARY_LIMIT}, {"Retry-After": retry_after} if retry_after else {})

    def answer_next(self, status, body=b"", headers=None):
        """Give the next request this answer, unchecked, in place of its own."""
        self._scripted.append(Answer(status, body, headers or {}))

    def fail_next_create(self, how):
        """Fail the next new pull request: with a `refusal`, or with a `502` once it has been made."""
        assert how in ("refusal", "502")
        self._create_failure = how

    async def send(self, request):
        """Be the client's `Transport`, with no gh and no HTTP. All else is the same, and it takes no virtual time."""
        if self.is_offline:
            raise unreachable(HOST, "EOF")
        answer = self.answer(request.method, f"/{request.path}", json.loads(json.dumps(request.body)))
        if answer.status == 302:
            answer = self.stored_log(answer.headers["Location"])
        headers, body = answer.encoded()
        return Reply(answer.status, {name.lower(): str(value) for name, value in headers.items()}, body)

    def graphql(self, query, variables=None):
        return self.answer("POST", "/graphql", {"query": query, "variables": variables or {}})

    def stored_log(self, address):
        return Answer(200, self.stored_logs.pop(address), {"Content-Type": "text/plain"})

    def answer(self, method, path, body=None, token=TOKEN):
        """Return the `Answer` to a request to the API."""
        with self.lock:
            resource = "graphql" if (method, path) == ("POST", "/graphql") else "core"
            if time.time() >= self._allowances[resource].reset:
                self._allowances[resource] = Allowance(0, int(time.time() + HOUR))
            allowance = self._allowances[resource]
            if token == self.token:
                answer, cost = self._signed_in(resource, method, path, body)
            else:
                answer, cost = Answer(401, {"message": "Bad credentials"}, {"X-RateLimit-Limit": 60}), 0
            allowance.used += cost
            self.points_used += cost
            self.requests.append(Exchange(method, path, body, answer.status, cost))
            if self.limit:
                answer.headers = {
                    "X-RateLimit-Limit": self.limit,
                    "X-RateLimit-Remaining": max(0, self.limit - allowance.used),
                    "X-RateLimit-Used": allowance.used,
                    "X-RateLimit-Reset": allowance.reset,
                    "X-RateLimit-Resource": resource,
                } | answer.headers
            return answer

    def _signed_in(self, resource, method, path, body):
        """Return an answer and its cost."""
        if self._scripted:
            return self._scripted.pop(0), 1
        if self.limit and self._allowances[resource].used >= self.limit:
            refusal = {"message": "API rate limit exceeded for user ID 1."}
            if resource == "core":
                return Answer(403, refusal), 0
            return Answer(200, {"errors": [{"type": "RATE_LIMITED", **refusal}]}), 0
        if resource == "core":
            return rest.answer(self, method, path, body), 1
        return self._query(body["query"], body.get("variables") or {})

    def _query(self, text, variables):
        # Importing graphql-core is slow, and every worker of the suite imports this module.
        from tests.lab.forges.github import execution

        try:
            cost = execution.points(text, variables)
        except execution.InvalidQueryError as error:
            self.violations.append(f"GraphQL: {error}")
            return Answer(200, {"errors": [{"message": str(error)}]}), 1
        if self.most_points and cost > self.most_points:
            return Answer(502, {"data": None, "errors": [{"message": TIMEOUT}]}), cost
        failure = None
        if "createPullRequest" in text:
            failure, self._create_failure = self._create_failure, None
        if failure == "refusal":
            error = {"type": "UNPROCESSABLE", "message": "Pull requests are limited to collaborators"}
            return Answer(200, {"data": None, "errors": [error]}), cost
        result = execution.run(self, text, variables, cost)
        if failure == "502":
            return Answer(502, b"<html>Bad Gateway</html>", {"Content-Type": "text/html"}), cost
        return Answer(200, result), cost
