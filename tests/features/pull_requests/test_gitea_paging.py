"""Many pull requests: that every one is found, and in how many requests."""

import asyncio
from datetime import UTC, datetime
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from covey.features.pull_requests.forges.gitea import finder
from covey.features.pull_requests.forges.gitea.probe import is_gitea
from covey.features.pull_requests.forges.interface import ByBranch, ByNumber
from tests.features.pull_requests.gitea_clients import Client, branch, poem_repo, repo_json, serving, signed_in
from tests.lab.forges import AUTHOR, STRANGER
from tests.lab.forges.gitea import GiteaLab

STRICT = "[api]\nMAX_RESPONSE_ITEMS = 1\n[service]\nREQUIRE_SIGNIN_VIEW = true\n"


@pytest.mark.real
def test_a_server_that_shows_visitors_nothing_and_has_pages_of_one(tmp_path, monkeypatch):
    repo = poem_repo(tmp_path)
    with GiteaLab(tmp_path / "gitea", STRICT) as lab:
        assert asyncio.run(is_gitea(lab.url, {}))
        hosted = lab.host(repo)
        name = hosted.name
        commit = branch(repo, "a/b")
        repo.git("branch", "c")
        hosted.push(repo, "refs/heads/*:refs/heads/*")
        hosted.close(hosted.open_pull("a/b", "Old"))
        hosted.close(hosted.open_pull("c", "Dropped"))
        hosted.open_pull("c", "Open")
        hosted.set_check(commit, "one", "passed")
        hosted.set_check(commit, "two", "failed")
        # The first page of reviews is then empty.
        hosted.review(3, "pending", "Unsent", user=STRANGER)
        hosted.review(3, "comment", "Mine", user=AUTHOR)
        hosted.review(3, "approve", "Good")
        questions = [ByBranch(name, name, "a/b"), ByBranch(name, name, "c"), ByBranch(name, name, "none")]
        for pages in (10, 1):
            monkeypatch.setattr(finder, "RECENT_PAGES", pages)
            old, current, none = signed_in(lab).pulls(questions).values()
            assert (old.number, old.status, current.number, none) == (1, "closed", 3, None)
            assert ([check.name for check in current.checks], current.review) == (["one", "two"], "approved")
        assert hosted.branches() == {"main": repo.git("rev-parse", "main"), "a/b": commit, "c": commit}


class Crowd:
    """A repository with more pull requests than a real Gitea could be given in a test's time."""

    def __init__(self, count, open_numbers):
        self.pulls = {}
        for number in range(1, count + 1):
            self.add(number, "open" if number in open_numbers else "closed")

    def add(self, number, state):
        self.pulls[number] = {
            "number": number,
            "html_url": "https://forge.invalid/",
            "title": "A title",
            "state": state,
            "mergeable": True,
            "head": {"label": f"b{number}", "sha": f"{number:040}", "repo": repo_json()},
            "base": {"label": "main", "repo": repo_json()},
            "updated_at": datetime.fromtimestamp(number, UTC).isoformat(),
        }

    def __call__(self, request):
        address = urlsplit(request.path)
        query = dict(parse_qsl(address.query))
        match unquote(address.path).removeprefix("/api/v1/").removeprefix("repos/o/r/").split("/"):
            case ["settings", "api"]:
                return 200, {}, {"max_response_items": 50}
            case ["pulls"]:
                listed = [pull for pull in reversed(self.pulls.values()) if query["state"] in ("all", pull["state"])]
                return 200, {"X-Total-Count": len(listed)}, listed[(int(query["page"]) - 1) * 50 :][:50]
            case ["pulls", "main", head] if int(head[1:]) in self.pulls:
                return 200, {}, self.pulls[int(head[1:])]
            case ["pulls", number]:
                return 200, {}, self.pulls[int(number)]
            case ["commits", _, "status"]:
                return 200, {}, {"statuses": [{"context": "ci", "status": "success"}]}
        return 404, {}, {"message": "not found"}


@pytest.mark.parametrize("ask", [lambda n: ByNumber("o/r", n), lambda n: ByBranch("o/r", "o/r", f"b{n}")])
def test_fifty_quiet_pull_requests_take_eleven_requests_and_every_check_has_its_turn(ask):
    numbers = list(range(1, 51))
    with serving(Crowd(50, numbers)) as server:
        forge = Client(server.url)
        questions = [ask(number) for number in numbers]
        assert [pull.number for pull in forge.pulls(questions).values()] == numbers
        assert forge.cost == 52
        server.requests.clear()
        for _ in range(5):
            assert all(pull.checks for pull in forge.pulls(questions).values())
            assert forge.cost == 11
        assert len({one.path for one in server.requests if "/status" in one.path}) == 50


def test_a_long_history_is_not_read_to_its_end_nor_read_twice():
    crowd = Crowd(5000, range(100, 400))
    questions = [ByBranch("o/r", "o/r", f"b{number}") for number in (7, 101, 5001)]
    with serving(crowd) as server:
        forge = Client(server.url)
        assert [pull and pull.number for pull in forge.pulls(questions).values()] == [7, 101, None]
        assert forge.cost == 22
        crowd.add(5001, "open")
        assert [pull.number for pull in forge.pulls(questions).values()] == [7, 101, 5001]
        assert forge.cost == 7
        assert [pull.number for pull in forge.pulls([ByNumber("o/r", 100), ByNumber("o/r", 102)]).values()] == [
            100,
            102,
        ]
        assert forge.cost == 5
