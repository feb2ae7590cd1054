"""A repository on the stand-in, and what people do to it."""

from tests.lab.forges import AUTHOR, MAINTAINER, HostedRepo
from tests.lab.forges.github.bare import Bare
from tests.lab.forges.github.state import HOST, Issue, Pull, QueryError, Run, Status, Text, Thread

VERDICTS = {"approve": "APPROVED", "changes": "CHANGES_REQUESTED", "comment": "COMMENTED", "pending": "PENDING"}
CONCLUSIONS = {"pending": None, "passed": "SUCCESS", "failed": "FAILURE"}


class GitHubRepo(HostedRepo):
    """Beyond its methods, a test may change the plain data in `numbered` and the attributes with docstrings."""

    def __init__(self, lab, name, writers, parent=None):
        self.lab = lab
        self.id = lab.next_id()
        self.name = name
        self.url = f"http://{HOST}/{name}.git"
        self.parent = parent
        self.writers = {self.owner, *writers}
        """The logins that may push."""
        self.required_approvals = 0
        """With none, GitHub gives no decision on the reviews."""
        self.needs_sso = False
        """Whether the organization refuses the login for want of single sign-on."""
        self.has_drafts = True
        """False as for a private repository on a free plan."""
        self.unready_looks = 0
        """How many more queries find it empty, as they do a new fork."""
        self.numbered = {}
        self.checks = {}
        self.bare = Bare(lab.folder / f"{self.id}.git", parent and parent.bare)
        self.heads = dict(parent.heads) if parent else {}
        lab.repositories[name.lower()] = self

    @property
    def owner(self):
        return self.name.partition("/")[0]

    @property
    def all_pulls(self):
        return [one for one in self.numbered.values() if isinstance(one, Pull)]

    def rename(self, name):
        """Give it another name. The old one still leads here."""
        self.name = name
        self.lab.repositories[name.lower()] = self

    def push(self, repo, refspec, user=MAINTAINER):
        assert user in self.writers
        with self.lab.lock:
            repo.git("push", "-q", "--force", "--no-verify", self.bare.path, refspec)
            self.notice_push()

    def notice_push(self):
        """Bring the pull requests from and to this repository up to date with its branches."""
        before, self.heads = self.heads, self.bare.branches()
        for target in set(self.lab.repositories.values()):
            for pull in target.all_pulls:
                if pull.state == "OPEN" and pull.source is self:
                    target._follow(pull)
        for pull in self.all_pulls:
            if pull.state == "OPEN" and (base := self.heads.get(pull.base)) != before.get(pull.base):
                if not base:
                    pull.state = "CLOSED"
                elif self.bare.contains(base, pull.head):
                    pull.state = "MERGED"

    def _follow(self, pull):
        head = pull.source.heads.get(pull.branch)
        if not head:
            pull.state = "CLOSED"
        elif head != pull.head:
            self.bare.set_ref(f"refs/pull/{pull.number}/head", head, pull.source.bare)
            pull.head = head
            pull.updated = self.lab.now()

    def fetch(self, repo, ref):
        repo.git("fetch", "-q", self.bare.path, ref)
        return repo.git("rev-parse", "FETCH_HEAD")

    def branches(self):
        return self.bare.branches()

    def fork(self, user=AUTHOR):
        with self.lab.lock:
            for other in self.lab.repositories.values():
                if other.parent is self and other.owner == user:
                    return other
            return GitHubRepo(self.lab, f"{user}/{self.name.partition('/')[2]}", [], self)

    def protect(self, branch):
        self.bare.protect(branch)

    def open_pull(self, branch, title, user=AUTHOR, fork=None, base="main", body="", is_draft=False):
        source = fork or self
        with self.lab.lock:
            if branch not in source.heads or base not in self.heads:
                raise QueryError("UNPROCESSABLE", "Head sha can't be blank, Head ref must be a branch")
            for other in self.all_pulls:
                if (other.state, other.source, other.branch, other.base) == ("OPEN", source, branch, base):
                    raise QueryError("UNPROCESSABLE", f"A pull request already exists for {source.owner}:{branch}.")
            if self.bare.contains(self.heads[base], source.heads[branch]):
                raise QueryError("UNPROCESSABLE", f"No commits between {base} and {branch}")
            pull = Pull(len(self.numbered) + 1, title, body, user, source, branch, base, self.lab.now(), is_draft)
            self._follow(pull)
            self.numbered[pull.number] = pull
            return pull.number

    def pulls(self):
        return {
            pull.number: {
                "title": pull.title,
                "body": pull.body,
                "draft": pull.is_draft,
                "state": pull.state.lower(),
                "head": f"{pull.source.owner}:{pull.branch}",
                "base": pull.base,
            }
            for pull in self.all_pulls
        }

    def _text(self, user, body, state=None):
        return Text(self.lab.next_id(), user, body, self.lab.now(), state)

    # Whether GitHub touches a pull request's time for a comment is not documented, so here it never does.
    def comment(self, number, text, user=MAINTAINER):
        self.numbered[number].comments.append(comment := self._text(user, text))
        return comment.id

    def edit_comment(self, comment, text, user=None):
        ((pull, found),) = ((pull, one) for pull in self.all_pulls for one in pull.comments if one.id == comment)
        if text is None:
            pull.comments.remove(found)
        else:
            found.body = text
            found.edited = self.lab.now()
            found.editor = user or found.author

    def review(self, number, verdict, text="", lines=(), user=MAINTAINER):
        """The verdict may also be `pending`, and a line None for the whole file. Returns the new threads."""
        pull = self.numbered[number]
        state = "PENDING" if verdict == "pending" else "SUBMITTED"
        review = self._text(user, text, VERDICTS[verdict])
        threads = [
            Thread(self.lab.next_id(), path, line, pull.head, [self._text(user, body, state)])
            for path, line, body in lines
        ]
        with self.lab.lock:
            pull.reviews.append(review)
            pull.threads += threads
            if verdict != "pending" and user in pull.requested_reviewers:
                pull.requested_reviewers.remove(user)
        return threads

    def reply(self, number, thread, text, user=MAINTAINER):
        """Answer in a thread, which on GitHub makes a review with no text."""
        with self.lab.lock:
            self.review(number, "comment", user=user)
            thread.comments.append(self._text(user, text, "SUBMITTED"))

    def set_check(self, commit, name, status, summary="", log=None):
        self.add_run(commit, name, CONCLUSIONS[status], title=summary, log=log)

    def add_run(self, commit, name, conclusion, **details):
        """Add and return a `Run`. Earlier runs of the same name stay in the commit's list."""
        self.checks.setdefault(commit, []).append(run := Run(self.lab.next_id(), name, conclusion, **details))
        return run

    def add_status(self, commit, name, state, description=""):
        """Report as a service does that is not an app, with one of GitHub's own states."""
        others = [one for one in self.checks.get(commit, []) if isinstance(one, Run) or one.name != name]
        self.checks[commit] = [*others, Status(name, state, description)]

    def merge(self, number, how="merge"):
        pull = self.numbered[number]
        with self.lab.lock:
            assert pull.state == "OPEN"
            self.bare.merge(pull.base, pull.head, how, f"{pull.title} (#{number})")
            pull.state = "MERGED"
            pull.updated = self.lab.now()
            # GitHub keeps a fork's default branch.
            if pull.branch != "main":
                pull.source.bare.git("update-ref", "-d", f"refs/heads/{pull.branch}")
            for repository in {self, pull.source}:
                repository.notice_push()

    def close(self, number):
        self.numbered[number].state = "CLOSED"

    def open_issue(self, title, body="", user=MAINTAINER):
        with self.lab.lock:
            number = len(self.numbered) + 1
            self.numbered[number] = Issue(number, title, self._text(user, body))
            return number
