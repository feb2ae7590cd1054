"""A real Gitea as a `ForgeLab`."""

import base64
import itertools
from contextlib import ExitStack
from functools import cached_property

import httpx2

from tests.lab.forges import AUTHOR, MAINTAINER, STRANGER, ForgeLab, HostedRepo
from tests.lab.forges.gitea_runner import Runner, workflow
from tests.lab.forges.gitea_server import GiteaServer
from tests.lab.waiting import eventually

ADMIN = "root-of-the-lab"
PASSWORD = "made-up-password"
SCOPES = ("write:repository", "read:issue", "read:user")
"""All that Covey's token may do. Only an organization's repository has a use for read:organization too."""
VERDICTS = {"approve": "APPROVED", "changes": "REQUEST_CHANGES", "comment": "COMMENT"}
STATES = {"pending": "pending", "passed": "success", "failed": "failure"}
JOBS_BRANCH = "jobs-of-the-lab"


class GiteaLab(ForgeLab):
    """A Gitea that runs while the context lasts. `settings` is added to its app.ini."""

    keeps_logs = True

    def __init__(self, folder, settings=""):
        self.server = GiteaServer(folder, settings)
        self.programs = []
        self._numbers = itertools.count(1)

    def __enter__(self):
        with ExitStack() as stack:
            stack.callback(self.server.stop)
            self.server.start()
            self.url = self.server.url
            self.client = stack.enter_context(httpx2.Client(base_url=self.url, trust_env=False, timeout=60))
            # The first account is the administrator. The form saves starting Gitea's command for each.
            for user in (ADMIN, MAINTAINER, AUTHOR, STRANGER):
                form = {"user_name": user, "email": f"{user}@example.com", "password": PASSWORD, "retype": PASSWORD}
                assert self.client.post("/user/sign_up", data=form).is_redirect
                self.client.cookies.clear()
            self.env = {"GITEA_TOKEN": self.token(AUTHOR)}
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def api(self, method, path, user=MAINTAINER, **body):
        """Make a request as a user, and return the answer's JSON."""
        answer = self.client.request(method, f"/api/v1{path}", auth=(user, PASSWORD), json=body or None)
        assert answer.is_success, f"{method} {path}: {answer.status_code} {answer.text}"
        return answer.json() if answer.content else None

    def token(self, user, scopes=SCOPES):
        return self.api("POST", f"/users/{user}/tokens", user, name=f"t{next(self._numbers)}", scopes=scopes)["sha1"]

    def host(self, repo, author_can_push=True, organization=None):
        path = f"/orgs/{organization}/repos" if organization else "/user/repos"
        made = self.api("POST", path, name=f"project-{next(self._numbers)}", default_branch="main")
        hosted = GiteaRepo(self, made)
        if author_can_push:
            hosted.api("PUT", f"/collaborators/{AUTHOR}", permission="write")
        hosted.push(repo, "main")
        return hosted


class GiteaRepo(HostedRepo):
    """A repository on the lab's Gitea."""

    def __init__(self, lab, described, owner=MAINTAINER):
        self._lab, self._id, self._owner = lab, described["id"], owner
        self.name, self.url = described["full_name"], described["clone_url"]
        self._commenters = {}
        self._has_jobs_branch = False

    def api(self, method, path, user=None, **body):
        """Make a request about this repository, by default as its owner."""
        return self._lab.api(method, f"/repos/{self.name}{path}", user or self._owner, **body)

    def push(self, repo, refspec, user=MAINTAINER):
        repo.git(*_signed_in(user), "push", "-q", "--force", self.url, refspec)
        self.settle()

    def fetch(self, repo, ref):
        repo.git(*_signed_in(self._owner), "fetch", "-q", self.url, ref)
        return repo.git("rev-parse", "FETCH_HEAD")

    def settle(self):
        """Wait until the open pull requests from and to this repository have caught up with their branches.

        Call it after a push that was not the lab's.
        """
        eventually(lambda: self._lab.server.has_caught_up(self._id))

    def branches(self):
        return {one["name"]: one["commit"]["id"] for one in self._all("/branches?") if one["name"] != JOBS_BRANCH}

    def fork(self, user=AUTHOR):
        # Gitea wants a body, even though every field of it is optional.
        return GiteaRepo(self._lab, self.api("POST", "/forks", user, organization=None), user)

    def protect(self, branch):
        self.api("POST", "/branch_protections", rule_name=branch, enable_push=False)

    def open_pull(self, branch, title, user=AUTHOR, fork=None, base="main"):
        head = f"{fork.name.partition('/')[0]}:{branch}" if fork else branch
        number = self.api("POST", "/pulls", user, head=head, base=base, title=title)["number"]
        self.settle()
        return number

    def pulls(self):
        return {
            pull["number"]: {
                "title": pull["title"].removeprefix("WIP: "),
                "body": pull["body"],
                "draft": pull["draft"],
                "state": "merged" if pull["merged"] else pull["state"],
                "head": f"{pull['head']['repo']['owner']['login']}:{pull['head']['label']}",
                "base": pull["base"]["label"],
            }
            for pull in self._all("/pulls?state=all&")
        }

    def comment(self, number, text, user=MAINTAINER):
        comment = self.api("POST", f"/issues/{number}/comments", user, body=text)["id"]
        self._commenters[comment] = user
        return comment

    def edit_comment(self, comment, text):
        if text is None:
            self.api("DELETE", f"/issues/comments/{comment}", self._commenters[comment])
        else:
            self.api("PATCH", f"/issues/comments/{comment}", self._commenters[comment], body=text)

    def review(self, number, verdict, text="", lines=(), user=MAINTAINER):
        """Submit a review, and return its id. The verdict `pending` leaves it unsubmitted."""
        self.settle()
        comments = [
            {"path": path, "body": body, "new_position" if line > 0 else "old_position": abs(line)}
            for path, line, body in lines
        ]
        event = "PENDING" if verdict == "pending" else VERDICTS[verdict]
        return self.api("POST", f"/pulls/{number}/reviews", user, event=event, body=text, comments=comments)["id"]

    def resolve(self, comment):
        """Resolve the conversation that a comment on a line begins. Only Gitea's pages can do that."""
        with httpx2.Client(base_url=self._lab.url, trust_env=False, follow_redirects=True) as browser:
            browser.post("/user/login", data={"user_name": self._owner, "password": PASSWORD})
            form = {"_csrf": browser.cookies["_csrf"], "origin": "timeline", "action": "Resolve", "comment_id": comment}
            browser.post(f"/{self.name}/issues/resolve_conversation", data=form).raise_for_status()

    def set_check(self, commit, name, status, summary="", log=None):
        url = None if log is None else self._job_with(status, log)
        self.api("POST", f"/statuses/{commit}", context=name, state=STATES[status], description=summary, target_url=url)

    @cached_property
    def runner(self):
        """The runner for the jobs of this repository's workflows."""
        return Runner(self._lab.client, self.api("POST", "/actions/runners/registration-token")["token"])

    def _job_with(self, status, log):
        """Run a real job and return its page. Its workflow is on a branch apart, so that any commit can have a log."""
        if not self._has_jobs_branch:
            content = base64.b64encode(workflow("workflow_dispatch", "job").encode()).decode()
            self.api("POST", "/contents/.gitea/workflows/lab.yml", content=content, new_branch=JOBS_BRANCH)
            self._has_jobs_branch = True
        self.api("POST", "/actions/workflows/lab.yml/dispatches", ref=JOBS_BRANCH)
        self.runner.run(status, log)
        return max(self.api("GET", "/actions/jobs")["jobs"], key=lambda job: job["id"])["html_url"]

    def merge(self, number, how="merge"):
        self.settle()
        self.api("POST", f"/pulls/{number}/merge", Do=how)
        # The maintainer may not delete a branch of someone's fork.
        head = self.api("GET", f"/pulls/{number}")["head"]
        self._lab.api("DELETE", f"/repos/{head['repo']['full_name']}/branches/{head['label']}", ADMIN)
        self.settle()

    def close(self, number):
        self.api("PATCH", f"/pulls/{number}", state="closed")

    def open_issue(self, title, body="", user=MAINTAINER):
        return self.api("POST", "/issues", user, title=title, body=body)["number"]

    def _all(self, path):
        pages = (self.api("GET", f"{path}limit=50&page={page}") for page in itertools.count(1))
        return [item for page in itertools.takewhile(bool, pages) for item in page]


def _signed_in(user):
    """Return git's options for a login. Sent at once, it saves the request that would be refused."""
    login = base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()
    return "-c", f"http.extraHeader=Authorization: Basic {login}"
