"""A board in an in-process host, whose agents the test plays."""

from tests.lab.coders import DEFINITION, PromptedCoder, install_coder
from tests.lab.files import write
from tests.lab.repos import POEM, Repo, project
from tests.lab.waiting import in_time

CHECK = "if ls bad* 2>/dev/null; then echo 'FAILED: a bad file'; exit 1; fi; ! (test -e left && test -e right)"
"""It fails on a file whose name begins with `bad`, and on the files `left` and `right` together."""


def install_agents(stopped_host):
    install_coder(stopped_host)
    write(stopped_host.home, {"agents/other.toml": DEFINITION.replace("Coder", "Other").replace("coder", "other")})
    stopped_host.install("other")
    for program in "ls", "test":
        (stopped_host.root / "bin" / program).symlink_to(f"/usr/bin/{program}")


class Bench:
    def __init__(self, host, repo):
        self.host = host
        self.repo = repo
        self._coders = {}

    @classmethod
    def start(cls, stopped_host):
        install_agents(stopped_host)
        repo = project(stopped_host, {"poem.txt": POEM})
        stopped_host.start()
        stopped_host.json("isolate", "--check", CHECK)
        return cls(stopped_host, repo)

    def add(self, *titles):
        return [self.host.json("task", "add", title)["task"] for title in titles]

    def run(self, *options, agents="coder"):
        return self.host.json("task", "run", "--agents", agents, "--no-wait", *options)

    def show(self, task):
        return self.host.json("task", "show", task)

    def attempt(self, task):
        return self.show(task)["attempts"][-1]

    def standing(self):
        return {one["task"]: one["stage"] or one["status"] for one in self.host.json("task", "list")["tasks"]}

    def until(self, task, standing):
        """Wait for a task to come to a stage or a status, and return it."""
        in_time(self.host, lambda: self.standing()[task] == standing)
        self.host.settled()
        return self.show(task)

    def in_pane(self, pane):
        if pane not in self._coders:
            folder = self.host.program(pane).process.folder
            self._coders[pane] = PromptedCoder(self.host, Repo(folder, self.host.user_home), {"pane": pane})
        return self._coders[pane]

    def coder(self, task, attempt=-1):
        """Return the agent that the board has started for a task."""
        attempts = in_time(
            self.host, lambda: (found := self.show(task)["attempts"]) and found[attempt]["pane"] and found
        )
        return self.in_pane(attempts[attempt]["pane"])

    def does(self, task, files=None, answer="Done"):
        """Have a task's agent answer its next prompt, and return that."""
        return self.coder(task).answers({f"file-{task}": "work\n"} if files is None else files, answer)

    def cards(self):
        self.host.settled()
        return self.host.json("approvals")["approvals"]

    def panes(self):
        return self.host.json("panes")["panes"]

    def worktrees(self):
        return [one["name"] for one in self.host.json("worktree", "list")["worktrees"]]

    def subjects(self):
        return self.repo.git("log", "--no-merges", "--format=%s", "main").split("\n")[:-1]
