"""`wait` for a pane's output, its state or its end."""

from tests.lab.host import running
from tests.lab.panes import Shell, listed
from tests.lab.waiting import eventually


def test_waiting_for_text_that_scrolls_past_for_quiet_and_for_state(covey):
    shell = Shell(covey)
    cursor = covey.json("read", shell.id)["cursor"]
    waiting = covey.popen("wait", shell.id, "--regex", "^5000$", "--since", cursor)
    covey.json("send", shell.id, "seq 20000; read", "--enter")
    assert "\n5000\n" in waiting.communicate()[0]
    covey.json("wait", shell.id, "--regex", "^20000$")
    covey.json("wait", shell.id, "--quiet", 0.2)
    ran_out = covey.json("wait", shell.id, "--text", "never", "--timeout", 0.05, code=4)
    assert (ran_out["timed_out"], ran_out["text"].split()[-1]) == (True, "20000")
    covey.json("key", shell.id, "Enter")
    covey.json("send", shell.id, "cd /; sleep 600", "--enter")
    # The `read` before it counts as working too.
    eventually(lambda: listed(covey, shell.id)["program"] == "sleep")
    covey.json("wait", shell.id, "--state", "working")
    assert listed(covey, shell.id)["cwd"] == "/"
    covey.json("key", shell.id, "C-c")
    covey.json("wait", shell.id, "--state", "idle")
    noisy = covey.json("new", "--", "yes")["pane"]
    covey.json("wait", noisy, "--quiet", 5, "--timeout", 0.2, code=4)


def test_closing_a_pane_ends_the_waits_on_it_and_leaks_nothing(covey):
    processes = [process for process in covey.processes() if running(process)]

    def cycle():
        shell = Shell(covey)
        waiting = covey.popen("wait", shell.id, "--text", "never")
        covey.json("close", shell.id)
        assert waiting.wait() == 1
        covey.json("status")
        return sum(process.num_fds() for process in processes)

    first = cycle()
    for _ in range(4):
        cycle()
    eventually(lambda: sum(process.num_fds() for process in processes) <= first)
