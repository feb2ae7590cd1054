"""The changes that GraphQL can make on the stand-in, with GitHub's reasons for refusing them."""

from tests.lab.forges import AUTHOR
from tests.lab.forges.github.state import QueryError

MAX_TITLE = 256
MAX_BODY = 65536


def _check_text(values):
    title = values.get("title")
    if title is not None and not title.strip():
        raise QueryError("UNPROCESSABLE", "Title can't be blank")
    for name, most in ("title", MAX_TITLE), ("body", MAX_BODY):
        if len(values.get(name) or "") > most:
            raise QueryError("UNPROCESSABLE", f"{name.title()} is too long (maximum is {most} characters)")


def _check_draft(repo, is_draft):
    if is_draft and not repo.has_drafts:
        raise QueryError("UNPROCESSABLE", "Draft pull requests are not supported in this repository.")


def mutations(graph):
    def create(input):
        _, repo, _ = graph.locate(input["repositoryId"])
        _check_text(input)
        _check_draft(repo, input["draft"])
        owner, _, branch = input["headRefName"].rpartition(":")
        network = [one for one in graph.lab.repositories.values() if repo in (one, one.parent)]
        source = next((one for one in network if one.owner == (owner or repo.owner)), None)
        if "headRepositoryId" in input:
            _, source, _ = graph.locate(input["headRepositoryId"])
        if not source:
            raise QueryError("UNPROCESSABLE", "Head repository can't be blank")
        body = input.get("body", "")
        number = repo.open_pull(branch, input["title"], AUTHOR, source, input["baseRefName"], body, input["draft"])
        return {"pullRequest": graph.pull(repo, repo.numbered[number])}

    def change(node_id, **values):
        _, repo, number = graph.locate(node_id)
        pull = repo.numbered[int(number)]
        if AUTHOR not in {pull.author, *repo.writers}:
            raise QueryError("FORBIDDEN", f"{AUTHOR} does not have the correct permissions to do that")
        _check_text(values)
        _check_draft(repo, values.get("is_draft"))
        if "base" in values and values["base"] not in repo.heads:
            raise QueryError("UNPROCESSABLE", f"Proposed base branch '{values['base']}' was not found")
        vars(pull).update(values, updated=graph.lab.now())
        return {"pullRequest": graph.pull(repo, pull)}

    def update(input):
        names = {"title": "title", "body": "body", "baseRefName": "base"}
        values = {names[name]: value for name, value in input.items() if name != "pullRequestId"}
        return change(input["pullRequestId"], **values)

    return {
        "createPullRequest": create,
        "updatePullRequest": update,
        "convertPullRequestToDraft": lambda input: change(input["pullRequestId"], is_draft=True),
        "markPullRequestReadyForReview": lambda input: change(input["pullRequestId"], is_draft=False),
    }
