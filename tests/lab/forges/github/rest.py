"""The stand-in's REST endpoints."""

from tests.lab.forges import AUTHOR
from tests.lab.forges.github.graph import NO_PERMISSION
from tests.lab.forges.github.published import completed, path_values, rest_violations
from tests.lab.forges.github.state import LOG_HOST, Answer, Run

TIMESTAMP = b"2026-01-02T03:04:05.6789012Z "


def _failure(status, message):
    return Answer(status, {"message": message})


def _fork(repo):
    is_new = not any(one.parent is repo and one.owner == AUTHOR for one in repo.lab.repositories.values())
    fork = repo.fork()
    if is_new:
        fork.unready_looks = repo.lab.fork_delay
    return Answer(202, completed("full-repository", full_name=fork.name, fork=True, default_branch="main"))


def _permission(repo, username):
    if AUTHOR not in repo.writers:
        return _failure(403, "Must have push access to view collaborator permission.")
    role = "write" if username in repo.writers else "read"
    return Answer(200, completed("repository-collaborator-permission", permission=role, role_name=role))


def _job_log(repo, job_id):
    if not repo.lab.may_read_checks:
        return _failure(403, NO_PERMISSION)
    runs = (one for checks in repo.checks.values() for one in checks if isinstance(one, Run))
    run = next((run for run in runs if str(run.id) == job_id and run.workflow), None)
    if not run or run.log is None:
        return _failure(404, "Not Found")
    if run.has_expired:
        return _failure(410, "Server Error")
    log = run.log.encode() if isinstance(run.log, str) else run.log
    address = f"http://{LOG_HOST}/{run.id}?signature=made-up"
    repo.lab.stored_logs[address] = b"\xef\xbb\xbf" + b"".join(TIMESTAMP + line for line in log.splitlines(True))
    return Answer(302, headers={"Location": address})


ROUTES = {
    ("POST", "/repos/{owner}/{repo}/forks"): _fork,
    ("GET", "/repos/{owner}/{repo}/collaborators/{username}/permission"): _permission,
    ("GET", "/repos/{owner}/{repo}/actions/jobs/{job_id}/logs"): _job_log,
}


def answer(lab, method, path, body):
    for (route_method, template), handler in ROUTES.items():
        if method == route_method and (values := path_values(template, path)):
            repo = lab.repositories.get(f"{values.pop('owner')}/{values.pop('repo')}".lower())
            given = handler(repo, **values) if repo else _failure(404, "Not Found")
            lab.violations += rest_violations(method, template, path, body, given)
            return given
    lab.violations.append(f"The stand-in has no {method} {path}")
    return _failure(404, "Not Found")
