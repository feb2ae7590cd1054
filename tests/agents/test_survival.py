"""A real agent that is running goes on using Covey when the host is replaced under it."""

from covey.terminal.screen.keys import parse_key
from tests.lab.agent_panes import each_agent, start
from tests.lab.clients import attached, crash


@each_agent
def test_the_next_mcp_call_works(lab, agent):
    covey, model, status = lab.covey, lab.model, lab.agent(agent).mcp("status", {})
    pane = start(lab, agent)

    def ask_status(replace_host):
        """The host goes in the middle of a turn, and the agent calls without waiting for the next."""
        asking, last = model.say(tool=status, hold="before", when="Who are you"), model.say("Done.", when="You are")
        turn = covey.json("prompt", pane, "Who are you?", "--no-wait")["turn"]
        assert asking.seen.wait(30)
        replace_host()
        asking.release.set()
        assert last.seen.wait(30), [request.tool_result for request in model.requests]
        assert f"You are {agent}-{pane} (pane {pane}," in last.request.tool_result
        assert covey.json("wait", pane, "--turn", turn)["reply"] == "Done."

    with attached(covey, pane) as outer:
        for replace_host in (lambda: None, lambda: crash(covey), lambda: covey.json("restart")):
            ask_status(replace_host)
        outer.until(lambda: "Done." in outer.screen.text() == covey.json("read", pane)["text"])
        outer.type(outer.screen.encode_key(parse_key("C-\\")))
        assert outer.wait() == 0
