"""The stand-in's data as GraphQL objects: dictionaries whose functions take a field's arguments."""

from tests.lab.forges import AUTHOR
from tests.lab.forges.github.state import HOST, MEMBER, Issue, QueryError, Run

SSO = (
    "Resource protected by organization SAML enforcement. You must grant your OAuth token access to this organization."
)
NO_PERMISSION = "Resource not accessible by personal access token"


def actor(login):
    return login and {"__typename": "Bot" if login.endswith("[bot]") else "User", "login": login.removesuffix("[bot]")}


class Graph:
    """The objects as `AUTHOR` sees them. An id has the object's kind, its repository's id and its own key."""

    def __init__(self, lab):
        self.lab = lab

    def page(self, items, show, first=None, last=None, after=None, before=None):
        start = int(after) + 1 if after else 0
        end = int(before) if before else len(items)
        size = min(first or last, self.lab.page_size)
        if first:
            end = min(end, start + size)
        else:
            start = max(start, end - size)
        info = {
            "hasNextPage": end < len(items),
            "hasPreviousPage": start > 0,
            "startCursor": str(start) if start < end else None,
            "endCursor": str(end - 1) if start < end else None,
        }
        return {"totalCount": len(items), "pageInfo": info, "nodes": lambda: list(map(show, items[start:end]))}

    def locate(self, node_id):
        """Return an id's kind, repository and key."""
        kind, repository_id, key = [*node_id.split("_"), "", ""][:3]
        for repo in self.lab.repositories.values():
            if str(repo.id) == repository_id:
                return kind, repo, key
        raise QueryError("NOT_FOUND", f"Could not resolve to a node with the global id of '{node_id}'")

    def node(self, id):
        kind, repo, key = self.locate(id)
        if kind == "PR":
            return self.pull(repo, repo.numbered[int(key)])
        if kind == "SCR":
            return self.rollup(repo, key)
        if kind == "CR":
            runs = (one for checks in repo.checks.values() for one in checks if isinstance(one, Run))
            return self.check(repo, next(run for run in runs if run.id == int(key)))
        pull, thread = next((pull, one) for pull in repo.all_pulls for one in pull.threads if one.id == int(key))
        return self.thread(repo, pull, thread)

    def find_repository(self, owner, name, followRenames):
        assert followRenames
        repo = self.lab.repositories.get(f"{owner}/{name}".lower())
        if not repo:
            raise QueryError("NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        return self.repository(repo)

    def repository(self, repo):
        if repo.needs_sso:
            raise QueryError("FORBIDDEN", SSO)

        def default_branch():
            repo.unready_looks -= 1
            return {"name": "main"} if repo.unready_looks < 0 else None

        def numbered(number, may_be_issue=True):
            found = repo.numbered.get(number)
            if not found or (isinstance(found, Issue) and not may_be_issue):
                raise QueryError("NOT_FOUND", f"Could not resolve to a PullRequest with the number of {number}.")
            return self.issue(repo, found) if isinstance(found, Issue) else self.pull(repo, found)

        def pulls(headRefName, orderBy, **paging):
            assert orderBy["field"] == "CREATED_AT"
            found = [pull for pull in repo.all_pulls if pull.branch == headRefName]
            found.sort(key=lambda pull: pull.number, reverse=orderBy["direction"] == "DESC")
            return self.page(found, lambda pull: self.pull(repo, pull), **paging)

        return {
            "id": f"R_{repo.id}",
            "nameWithOwner": repo.name,
            "viewerPermission": "WRITE" if AUTHOR in repo.writers else "READ",
            "isArchived": False,
            "defaultBranchRef": default_branch,
            "parent": lambda: repo.parent and self.repository(repo.parent),
            "pullRequest": lambda number: numbered(number, may_be_issue=False),
            "issueOrPullRequest": numbered,
            "pullRequests": pulls,
        }

    def issue(self, repo, issue):
        url = f"http://{HOST}/{repo.name}/issues/{issue.number}"
        own = {"__typename": "Issue", "number": issue.number, "url": url, "title": issue.title}
        return self.text(repo, issue, issue.text) | own | {"closed": issue.is_closed}

    def pull(self, repo, pull):
        def text(one):
            return self.text(repo, pull, one)

        def comments(orderBy=None, **paging):
            found = pull.comments
            if orderBy:
                found = sorted(found, key=lambda one: one.edited or one.created, reverse=orderBy["direction"] == "DESC")
            return self.page(found, text, **paging)

        def reviews(states=None, **paging):
            return self.page([one for one in pull.reviews if not states or one.state in states], text, **paging)

        def opinions(writers_only):
            given = [one for one in pull.reviews if one.state in ("APPROVED", "CHANGES_REQUESTED")]
            return list({one.author: one for one in given if not writers_only or one.author in repo.writers}.values())

        def decision():
            states = [one.state for one in opinions(True)]
            if not repo.required_approvals:
                return None
            if "CHANGES_REQUESTED" in states:
                return "CHANGES_REQUESTED"
            return "APPROVED" if len(states) >= repo.required_approvals else "REVIEW_REQUIRED"

        def mergeable():
            if pull.state != "OPEN":
                return "UNKNOWN"
            return "CONFLICTING" if repo.bare.conflicts(repo.heads[pull.base], pull.head) else "MERGEABLE"

        threads = pull.threads
        return {
            "__typename": "PullRequest",
            "id": f"PR_{repo.id}_{pull.number}",
            "number": pull.number,
            "url": f"http://{HOST}/{repo.name}/pull/{pull.number}",
            "title": pull.title,
            "state": pull.state,
            "isDraft": pull.is_draft,
            "mergeable": mergeable,
            "reviewDecision": decision,
            "updatedAt": pull.updated,
            "totalCommentsCount": len(pull.comments) + sum(len(thread.comments) for thread in threads),
            "headRefOid": pull.head,
            "headRefName": pull.branch,
            "baseRefName": pull.base,
            "author": actor(pull.author),
            "headRepository": lambda: pull.source and self.repository(pull.source),
            "statusCheckRollup": lambda: self.rollup(repo, pull.head),
            "reviewRequests": lambda **paging: self.page(pull.requested_reviewers, dict, **paging),
            "latestOpinionatedReviews": lambda writersOnly, **paging: self.page(opinions(writersOnly), text, **paging),
            "comments": comments,
            "reviews": reviews,
            "reviewThreads": lambda **paging: self.page(threads, lambda one: self.thread(repo, pull, one), **paging),
        }

    def text(self, repo, parent, text):
        association = "MEMBER" if text.author in {MEMBER, *repo.writers} else "NONE"
        return {
            "id": f"C_{repo.id}_{text.id}",
            "url": f"http://{HOST}/{repo.name}/pull/{parent.number}#issuecomment-{text.id}",
            "body": text.body,
            "state": text.state,
            "isMinimized": text.is_minimized,
            "createdAt": text.created,
            "publishedAt": None if text.state == "PENDING" else text.created,
            "updatedAt": text.edited or text.created,
            "lastEditedAt": text.edited,
            "author": actor(text.author),
            "editor": actor(text.editor),
            "authorAssociation": "OWNER" if text.author == repo.owner else association,
            "authorCanPushToRepository": text.author in repo.writers,
        }

    def thread(self, repo, pull, thread):
        def comment(one):
            return self.text(repo, pull, one) | {"originalCommit": {"oid": thread.commit}}

        return {
            "__typename": "PullRequestReviewThread",
            "id": f"PRRT_{repo.id}_{thread.id}",
            "isResolved": thread.is_resolved,
            "path": thread.path,
            "originalLine": abs(thread.line or 1),
            "diffSide": "LEFT" if (thread.line or 1) < 0 else "RIGHT",
            "subjectType": "LINE" if thread.line else "FILE",
            "comments": lambda **paging: self.page(thread.comments, comment, **paging),
        }

    def rollup(self, repo, commit):
        checks = repo.checks.get(commit)
        if not checks:
            return None
        latest = {one.name: (one.conclusion or "PENDING") if isinstance(one, Run) else one.state for one in checks}
        left = set(latest.values()) - {"SUCCESS", "NEUTRAL", "SKIPPED"}
        state = "PENDING" if left else "SUCCESS"
        return {
            "__typename": "StatusCheckRollup",
            "id": f"SCR_{repo.id}_{commit}",
            "state": "FAILURE" if left - {"PENDING", "EXPECTED"} else state,
            "contexts": lambda **paging: self.page(checks, lambda one: self.check(repo, one), **paging),
        }

    def check(self, repo, one):
        elsewhere = "http://ci.localhost/build"
        if not isinstance(one, Run):
            status = {"context": one.name, "state": one.state, "description": one.description, "targetUrl": elsewhere}
            return {"__typename": "StatusContext", **status}
        if not self.lab.may_read_checks:
            # An error among a list's items becomes a null there, as on GitHub.
            return QueryError("FORBIDDEN", NO_PERMISSION)

        def annotation(note):
            path, line, message = note
            return {"path": path, "message": message, "rawDetails": None, "location": {"start": {"line": line}}}

        workflow_run = {"event": one.event, "workflow": {"id": f"W_{one.workflow}", "name": one.workflow}}
        return {
            "__typename": "CheckRun",
            "id": f"CR_{repo.id}_{one.id}",
            "databaseId": one.id,
            "name": one.name,
            "status": "COMPLETED" if one.conclusion else "IN_PROGRESS",
            "conclusion": one.conclusion,
            "title": one.title or None,
            "summary": None,
            "text": one.text,
            "detailsUrl": f"http://{HOST}/{repo.name}/actions/runs/1/job/{one.id}" if one.workflow else elsewhere,
            "annotations": lambda **paging: self.page(one.annotations, annotation, **paging),
            "checkSuite": {
                "app": {"slug": "github-actions" if one.workflow else "other-ci"},
                "workflowRun": workflow_run if one.workflow else None,
            },
        }
