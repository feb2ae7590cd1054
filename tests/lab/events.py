"""Reading what `events` prints."""

import json
from contextlib import contextmanager


def parsed(text):
    return [json.loads(line) for line in text.splitlines()]


def events(covey, *args):
    done = covey.run("events", *args)
    assert done.returncode == 0, done.stderr
    return parsed(done.stdout)


def fields_of(found, *names):
    return [tuple(event.get(name) for name in names) for event in found]


@contextmanager
def following(covey, *args):
    """Run `events --follow` on a real host."""
    with covey.popen("events", "--follow", *args) as follower:
        try:
            yield follower
        finally:
            follower.kill()


def read_until(follower, text):
    """Return a follower's next events, up to the one with this text."""
    found = []
    while not found or found[-1].get("text") != text:
        found.append(json.loads(follower.stdout.readline()))
    return found
