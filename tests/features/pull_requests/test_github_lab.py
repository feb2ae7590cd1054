"""The stand-in for GitHub notices what GitHub would not accept, or would not say."""

import pytest

from tests.lab.forges.github import GitHubLab, rest
from tests.lab.forges.github.scene import scene as scene
from tests.lab.forges.github.state import Answer


def in_project(fields):
    return f'{{ repository(owner: "maintainer", name: "project-1") {{ {fields} }} }}'


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ("nonsense", "Cannot query field 'nonsense'"),
        ("issues { nodes { id } }", "needs one of first and last"),
        ("issues(first: 101) { nodes { id } }", "from 1 to 100"),
        ("forks(first: 100) { nodes { forks(first: 100) { nodes { forks(last: 99) { totalCount } } } } }", "nodes"),
    ],
)
def test_a_bad_query_fails_the_test_when_the_lab_closes(tmp_path, fields, complaint):
    with pytest.raises(AssertionError, match=complaint), GitHubLab(tmp_path) as lab:
        lab.graphql(in_project(fields))


def test_bad_answers_and_bad_rest_requests_are_violations(scene, monkeypatch):
    lab = scene.lab
    path = f"/repos/{scene.hosted.name}"

    def complaint(_):
        found, lab.violations = lab.violations, []
        return "\n".join(found)

    scene.open()
    scene.hosted.numbered[1].state = "AJAR"
    assert "AJAR" in complaint(lab.graphql(in_project("pullRequest(number: 1) { state }")))
    assert "description" in complaint(lab.graphql(in_project("description")))
    assert "has no GET" in complaint(lab.answer("GET", f"{path}/nonsense"))
    assert "not of type 'integer'" in complaint(lab.answer("GET", f"{path}/actions/jobs/seven/logs"))
    assert "not of type 'string'" in complaint(lab.answer("POST", f"{path}/forks", {"name": 7}))
    for answer, words in (Answer(202, {}), "'full_name' is a required"), (Answer(201, {}), "does not answer with 201"):
        monkeypatch.setitem(rest.ROUTES, ("POST", "/repos/{owner}/{repo}/forks"), lambda repo, given=answer: given)
        assert words in complaint(lab.answer("POST", f"{path}/forks"))


def test_the_example_in_githubs_manual_costs_what_the_manual_says():
    from tests.lab.forges.github.execution import points

    labels = "labels(first: 60) { edges { node { id } } }"
    issues = f"issues(first: 50) {{ edges {{ node {{ {labels} }} }} }}"
    assert points(f"{{ viewer {{ repositories(first: 100) {{ edges {{ node {{ {issues} }} }} }} }} }}", {}) == 51
