"""Sending the same text twice: only a retry of the same request joins the open turn."""

import asyncio

from tests.lab.clients import Web, call, mcp_over_stdio
from tests.lab.panes import busy_agent, listed


def from_page(covey, tool, **arguments):
    web = Web(covey)
    status, answer = web.request(f"/api/tools/{tool}", arguments, web.sign_in())
    assert status == 200, answer
    return answer["turn"]


def test_each_prompt_from_a_page_is_a_turn_of_its_own(host):
    pane = busy_agent(host)
    turns = [host.json("prompt", pane, "Go on", "--no-wait")["turn"]]
    turns += [from_page(host, "prompt", pane=str(pane), text="Go on", no_wait=True, again=True) for _ in range(2)]
    turns += [from_page(host, "chat_compose", pane=pane, action="send", text="Go on") for _ in range(2)]
    assert turns == [prompt["turn"] for prompt in listed(host, pane)["prompts"]] == [1, 2, 3, 4, 5]


def test_a_command_is_no_retry_of_a_pages_prompt_even_after_a_restart(host):
    pane = busy_agent(host)
    first = from_page(host, "prompt", pane=str(pane), text="Go on", no_wait=True, again=True)
    host.json("restart")
    assert host.json("prompt", pane, "Go on", "--no-wait")["turn"] != first


def test_a_repeated_command_joins_its_turn_and_is_told_so(host):
    pane = busy_agent(host)
    first, retry = (host.json("prompt", pane, "Go on", "--timeout", 0, code=4) for _ in range(2))
    assert (first["joined"], retry["joined"], retry["turn"]) == (False, True, first["turn"])
    assert "it was not sent twice" in host.run("prompt", pane, "Go on", "--no-wait").stdout


def test_again_sends_the_same_text_a_second_time(host):
    pane = busy_agent(host)
    assert [host.json("prompt", pane, "Go on", "--no-wait", *more)["turn"] for more in ([], ["--again"])] == [1, 2]


def test_over_mcp_a_repeat_joins_unless_it_says_again(covey):
    pane = busy_agent(covey)
    covey.json("policy", "set", "prompt", "allow")

    async def send_three_times():
        async with mcp_over_stdio(covey) as session:
            prompt = {"pane": str(pane), "text": "Go on", "no_wait": True}
            return [await call(session, "prompt", **prompt, again=again) for again in (False, False, True)]

    first, retry, second = asyncio.run(send_three_times())
    assert ("Turn 1 " in first, "not sent twice" in retry, "Turn 1 " in retry, "Turn 2 " in second) == (True,) * 4
