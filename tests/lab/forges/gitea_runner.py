"""A runner for Gitea Actions that runs nothing. It takes real jobs, and reports what a test tells it to."""

from datetime import UTC, datetime

from tests.lab.waiting import eventually

LABEL = "lab"
RESULTS = {"passed": "RESULT_SUCCESS", "failed": "RESULT_FAILURE", "cancelled": "RESULT_CANCELLED"}


def workflow(event, *jobs):
    """Return the text of a workflow named CI, whose jobs are for this runner."""
    listed = "".join(f"  {job}:\n    runs-on: {LABEL}\n    steps:\n      - run: make\n" for job in jobs)
    return f"name: CI\non: {event}\njobs:\n{listed}"


class Runner:
    """One repository's runner. Gitea's protocol for runners is Connect RPC, which takes JSON."""

    def __init__(self, client, registration_token):
        self._client, self._headers = client, {}
        runner = self._call("Register", name=LABEL, token=registration_token, labels=[LABEL])["runner"]
        self._headers = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}

    def run(self, status, log):
        """Take the next job, send its log, and end it with a key of `RESULTS`, or leave it `pending`."""
        task = eventually(lambda: self._call("FetchTask").get("task"))["id"]
        now = datetime.now(UTC).isoformat()
        rows = [{"time": now, "content": line} for line in log.splitlines()]
        self._call("UpdateLog", taskId=task, rows=rows, noMore=status != "pending")
        if status != "pending":
            self._call("UpdateTask", state={"id": task, "result": RESULTS[status], "stoppedAt": now})

    def _call(self, method, **message):
        answer = self._client.post(
            f"/api/actions/runner.v1.RunnerService/{method}", json=message, headers=self._headers
        )
        assert answer.is_success, answer.text
        return answer.json()
