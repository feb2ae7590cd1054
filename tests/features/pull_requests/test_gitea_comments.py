"""Comments, verdicts and the right to push, on a real Gitea."""

import pytest

from covey.base.errors import NotFoundError
from covey.features.pull_requests.forges.interface import ByNumber
from tests.features.pull_requests.gitea_clients import Client, branch, poem_repo, signed_in
from tests.lab.forges import AUTHOR, MAINTAINER, STRANGER
from tests.lab.forges.gitea import ADMIN, SCOPES


def test_comments_and_verdicts(gitea, tmp_path):
    repo = poem_repo(tmp_path)
    hosted, forge = gitea.host(repo), signed_in(gitea)
    branch(repo, "work")
    # The commit that last changed the line is then not the one in which it is line 11.
    repo.edit("poem", "line 1\n", "title\nline 1\n")
    reviewed = repo.commit()
    hosted.push(repo, "work")
    question = ByNumber(hosted.name, hosted.open_pull("work", "Work"))
    activities = [forge.pull(question).activity]

    def has_changed():
        activities.append(forge.pull(question).activity)
        return activities[-1] != activities[-2]

    first = hosted.comment(1, "First")
    assert has_changed()
    (before,) = forge.comments(hosted.name, 1)
    hosted.edit_comment(first, "Edited")
    assert has_changed()
    assert [(one.key, one.text) for one in forge.comments(hosted.name, 1)] == [(before.key, "Edited")]
    hosted.edit_comment(first, None)
    assert has_changed()
    hosted.review(1, "pending", "Unsent", [("poem", 11, "Unsent")], AUTHOR)
    assert not has_changed()
    assert activities[-1] == ""

    hosted.review(1, "approve", "Ship it", user=STRANGER)
    assert forge.pull(question).review == "none"
    hosted.api("POST", "/pulls/1/requested_reviewers", reviewers=[MAINTAINER])
    assert forge.pull(question).review == "requested"
    lines = [("poem", 11, "Why?"), ("poem", -10, "Keep"), ("poem", 30, "Far"), ("poem", 1, "Done"), ("poem", 1, "Yes")]
    review = hosted.review(1, "changes", "Nearly", lines)
    hosted.review(1, "comment", "By the way")
    assert has_changed()
    assert forge.pull(question).review == "changes requested"
    listed = hosted.api("GET", f"/pulls/1/reviews/{review}/comments")
    hosted.resolve(next(one["id"] for one in listed if one["body"] == "Done"))
    assert has_changed()

    repo.edit("poem", "title\n", "a\nlonger\ntitle\n")
    repo.commit()
    hosted.push(repo, "work")
    assert not has_changed()
    comments = forge.comments(hosted.name, 1)
    assert len({one.key for one in comments}) == len(comments)
    assert comments[0].text == "Ship it"
    assert {one.text: (one.can_write, one.path, one.line, one.commit, one.is_removed_line) for one in comments} == {
        "Ship it": (False, None, None, None, False),
        "Nearly": (True, None, None, None, False),
        "By the way": (True, None, None, None, False),
        "Why?": (True, "poem", 11, reviewed, False),
        "Keep": (True, "poem", 10, reviewed, True),
        "Far": (True, "poem", 30, reviewed, False),
    }

    approval = hosted.review(1, "approve")
    assert forge.pull(question).review == "approved"
    hosted.api("POST", f"/pulls/1/reviews/{approval}/dismissals", message="Too soon")
    assert forge.pull(question).review == "none"
    with pytest.raises(NotFoundError, match="is a pull request"):
        forge.issue(hosted.name, 1)


def test_only_those_who_may_push_can_write_in_an_organization(gitea, tmp_path):
    gitea.api("POST", "/orgs", username="guild")
    hosted = gitea.host(poem_repo(tmp_path), author_can_push=False, organization="guild")
    issues = {user: hosted.open_issue("Please", user=user) for user in (MAINTAINER, AUTHOR, STRANGER, ADMIN)}

    def team(name, members, **rights):
        made = gitea.api("POST", "/orgs/guild/teams", name=name, includes_all_repositories=True, **rights)
        for user in members:
            gitea.api("PUT", f"/teams/{made['id']}/members/{user}")

    def writers(user, scopes=SCOPES):
        forge = Client(gitea.url, gitea.token(user, scopes))
        return {author for author, number in issues.items() if forge.issue(hosted.name, number).can_write}

    hosted.api("PUT", f"/collaborators/{STRANGER}", permission="read")
    team("coders", [AUTHOR, ADMIN], permission="write", units_map={"repo.code": "write", "repo.issues": "write"})
    everyone = {MAINTAINER, AUTHOR, ADMIN}
    assert writers(AUTHOR) == writers(STRANGER) == everyone

    # These teams put the stranger among the assignees, and neither may push.
    team("readers", [STRANGER], permission="read", units_map={"repo.code": "read", "repo.pulls": "read"})
    assert writers(AUTHOR) == writers(STRANGER) == set()
    assert MAINTAINER in writers(MAINTAINER)
    team("triage", [STRANGER], permission="write", units=["repo.issues"])
    with_teams = [*SCOPES, "read:organization"]
    assert writers(AUTHOR, with_teams) == writers(MAINTAINER, with_teams) == everyone
