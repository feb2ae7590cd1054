"""Code passes whole between real agents and their callers, and a secret does not."""

import json

from tests.access.test_secrets import CODE, TOKEN
from tests.lab.agent_panes import start
from tests.lab.panes import Shell

ONE = "1 secret value was replaced."


def test_mail_by_hook_and_a_reply_lose_only_the_token_and_say_so(lab):
    covey = lab.covey
    pane = start(lab, "claude")
    step = lab.model.say(f"{CODE} {TOKEN}")
    covey.json("message", pane, f"{CODE} {TOKEN}", "--wake")
    covey.json("wait", pane, "--text", 'hunter22"}] ghp_')
    heard = json.dumps(step.request.body)
    assert json.dumps(f"> {CODE} [redacted]\n{ONE}")[1:-1] in heard
    assert TOKEN not in heard

    caller = {"COVEY_TOKEN": Shell(covey).token}
    covey.json("policy", "set", "prompt", "allow")
    lab.model.say(f"{CODE} {TOKEN}")
    heading, reply = covey.run("prompt", pane, "Again", env=caller).stdout.splitlines()
    assert (heading.endswith(f"{ONE}]"), reply) == (True, f"{CODE} [redacted]")
