"""The cards for pull requests and pushes that need the person, and the record of pushes that nobody waited for."""

from dataclasses import dataclass, replace

from covey.access.activity import Activity
from covey.access.approvals.cards import DISMISS, Card, Choice
from covey.access.approvals.lasting_cards import LastingCards
from covey.access.approvals.queue import Approvals
from covey.access.identity.callers import OWNER, Guest
from covey.base.redact import redact
from covey.base.signals import Throttle
from covey.features.landing.entry import Asker
from covey.features.notifications.alerts import Alerts
from covey.features.pull_requests.followed import SENDER, Fixing, FollowedPull, FollowedPulls
from covey.features.pull_requests.opening.submission import Submission, Submissions
from covey.features.pull_requests.views import report_of
from covey.workspace.panes import Panes

_SPEAKER = Guest("covey pull requests", "a pull request")
_OUTPUT_LINES = 8


@dataclass
class NeedsYou:
    """Keeps a card up for as long as its reason lasts."""

    followed: FollowedPulls
    submissions: Submissions
    approvals: Approvals
    activity: Activity
    panes: Panes
    alerts: Alerts

    def __post_init__(self) -> None:
        self._cards = LastingCards(self.approvals)

    def resume(self) -> None:
        # Later, since a change may be a card's own choice at work.
        updating = Throttle(self._update_cards)
        self.followed.changed.connect(lambda: updating.ask(0))
        self.submissions.changed.connect(lambda: updating.ask(0))
        self.submissions.ended.connect(self._on_ended)
        self._update_cards()

    def _update_cards(self) -> None:
        cards = [self._of_pull(one, one.needs_you) for one in self.followed if one.needs_you]
        cards += [self._of_submission(one) for one in self.submissions if one.needs_person]
        self._cards.show_only(cards)

    def _of_pull(self, followed: FollowedPull, reason: str) -> Card:
        choices = [replace(DISMISS, then=lambda: self.followed.dismiss(followed))]
        if followed.worktree and reason != followed.trouble:
            label = f"Have its agent {'try again' if followed.fixing else 'fix it'}, and push that"
            fixing = Fixing(Asker.of(OWNER))
            choices.append(Choice("fix", label, "allowed", then=lambda: self.followed.start_fixing(followed, fixing)))
        sentence = redact(f"{followed.label} needs you. {reason}")
        single = "pull", followed.id, followed.pull.head
        return Card(_SPEAKER, "pr", sentence, followed.pull.url, kind="notice", choices=tuple(choices), single=single)

    def _of_submission(self, submission: Submission) -> Card:
        outcome = submission.outcome
        output = redact(outcome.output or "") if outcome else ""
        return Card(
            _SPEAKER,
            "pr",
            redact(f"The push of {submission.name} has stopped. {outcome.sentence if outcome else ''}"),
            "\n".join(output.split("\n")[-_OUTPUT_LINES:]),
            kind="notice",
            choices=(replace(DISMISS, then=lambda: self.submissions.mark_told(submission)),),
            single=("submission", submission.id),
        )

    def _on_ended(self, submission: Submission) -> None:
        outcome = submission.outcome
        if outcome is None or submission.is_told:
            return
        asker = submission.asker
        what = f"a fix from {submission.name}" if submission.is_fix else submission.name
        sentence = f"{asker.name} wants {what} pushed to {submission.push.destination.head_repository}."
        report = report_of(outcome)
        self.activity.note(asker.caller(self.panes), "pr", sentence, report.outcome, report.reason)
        if outcome.verdict in ("opened", "updated"):
            self.alerts.tell_owner(SENDER, outcome.sentence)
