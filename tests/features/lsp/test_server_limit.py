"""More projects than there may be servers."""

import json
from contextlib import ExitStack, closing
from pathlib import Path

from covey.features.lsp.pool import MAX_RUNNING
from tests.lab.callers import Owner
from tests.lab.files import write
from tests.lab.languages import TOY, language
from tests.lab.waiting import eventually


def test_a_question_waits_while_every_server_is_busy_and_then_one_makes_way(covey):
    write(covey.home, {"languages/toy.toml": f'roots = ["a.toy"]\n{TOY}runs = ""'})
    write(covey.folder, {f"{n}/{name}": "word\n" for n in range(MAX_RUNNING + 1) for name in ("a.toy", "indexing")})
    owner = Owner(covey)

    def running():
        return {int(Path(one["root"]).name) for one in language(covey, "toy")["running"]}

    with ExitStack() as stack:

        def ask(project, seconds=600):
            question = {"operation": "references", "file": f"{covey.folder}/{project}/a.toy:1:1", "timeout": seconds}
            call = stack.enter_context(closing(owner.web.open("/api/tools/lsp", question, owner.token)))
            return lambda: json.load(call.getresponse())

        first, *_ = map(ask, range(MAX_RUNNING))
        eventually(lambda: len(running()) == MAX_RUNNING)
        assert "24 language servers are busy" in ask(MAX_RUNNING, 0.01)()["reason"]
        last = ask(MAX_RUNNING)
        for project in 0, MAX_RUNNING:
            (covey.folder / f"{project}/indexing").unlink()
        assert first()["total"] == last()["total"] == 1
        assert running() == set(range(1, MAX_RUNNING + 1))
