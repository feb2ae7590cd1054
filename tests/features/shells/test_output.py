"""Long, secret and full-screen output, through the log, `read`, `wait` and `send`."""

import re
import sys

import pytest

from covey.terminal.screen.excerpt import MAX_TEXT

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
KEY_ROW = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
KEY = "\n".join(["-----BEGIN PRIVATE" + " KEY-----", *[KEY_ROW] * 50, "-----END PRIVATE" + " KEY-----"])


@pytest.fixture
def shell(host):
    return host.shell("bash")


def numbers(last):
    return "".join(f"{n}\n" for n in range(1, last + 1))


def test_output_longer_than_the_scrollback_is_kept_and_paged(shell):
    ran = shell.run("seq 30000")
    assert len(ran["output"]) < MAX_TEXT + 100
    head, tail = re.split(r"\[… [\d,]+ characters left out …]\n", ran["output"])
    assert numbers(30000).endswith(tail)
    assert f"offset={ran['more']}" in ran["note"]
    while ran["more"] is not None:
        ran = shell.call("commands", id=ran["command"], offset=ran["more"])
        head += ran["output"]
    assert head == numbers(30000)


def test_beyond_the_cap_the_head_and_the_tail_are_kept(shell):
    first = shell.run("echo first")
    ran = shell.run("seq 300000")
    assert ran["output"].startswith("1\n2\n")
    assert ran["output"].endswith("\n299999\n300000\n")
    assert re.search(r"\n\[… [\d,]+ characters left out, and [\d,]+ bytes cut …]\n", ran["output"])
    for _ in range(2):
        shell.run("seq 100000")
    forgotten = shell.call("commands", id=first["command"])
    assert (forgotten["exit_code"], forgotten["output"]) == (0, "[… 7 bytes cut …]\n")


def test_a_full_screen_program_has_no_output(shell):
    for drawing in "echo drawn", "seq 100000":
        ran = shell.run(rf"printf '\033[?1049h'; {drawing}; printf '\033[?1049l'")
        assert ran["full_screen"]
        assert re.fullmatch(r"(\[….*…]\n)?", ran["output"])
    assert not shell.run("echo plain")["full_screen"]


def test_secrets_are_out_of_the_log_for_everyone(host, shell):
    sha = "da39a3ee5e6b4b0d3255bfef95601890afd80709"
    cursor = shell.call("read")["cursor"]
    ran = shell.run(rf"printf '%110s{TOKEN[:9]}\033[31m{TOKEN[9:]}\033[0m {sha}\n' ''; : {TOKEN}")
    assert TOKEN in ran["output"]
    logged = shell.call("commands", id=ran["command"])
    assert logged["output"].split() == ["[redacted]", sha]
    assert logged["line"].endswith(": [redacted]")
    for answer in (
        shell.log,
        host.as_agent("wait", pane=shell.id, command=ran["command"]),
        host.as_agent("read", pane=shell.id, since=cursor),
    ):
        assert TOKEN not in str(answer)


def test_a_secret_cut_by_a_page_or_a_cursor_does_not_leak(host, shell):
    (shell.home / "key").write_text(KEY + "\n")
    shell.run(f"cat ~/key; echo {TOKEN}")
    end = shell.call("read")["cursor"]
    assert KEY_ROW in shell.call("read", lines=3, skip=20)["text"]
    for how in {"lines": 3, "skip": 20}, {}, {"since": end - 1500}:
        text = host.as_agent("read", pane=shell.id, **how)["text"]
        assert "[redacted]" in text
        assert KEY_ROW[-20:] not in text
    assert KEY_ROW not in shell.call("commands", id=1, offset=700)["output"]
    assert TOKEN[-8:] not in shell.call("commands", id=1, offset=len(KEY) + 12)["output"]
    assert host.as_agent("wait", pane=shell.id, text=TOKEN[:12], since=0, timeout=0)["match"] is None


def test_what_is_new_comes_in_pages_and_says_what_has_gone(shell):
    cursor = shell.call("read")["cursor"]
    shell.run("seq 25000")
    pages = [shell.call("read", since=cursor)]
    while pages[-1]["more"]:
        assert f"since={pages[-1]['cursor']}" in pages[-1]["note"]
        pages.append(shell.call("read", since=pages[-1]["cursor"]))
    assert max(len(page["text"]) for page in pages) <= MAX_TEXT
    assert "".join(page["text"] for page in pages).rstrip("$\n").endswith("seq 25000\n" + numbers(25000).rstrip())
    shell.run("seq 100000")
    assert "scrolled away" in shell.call("read", since=cursor)["note"]


def test_the_last_lines_come_in_pages(shell):
    shell.run("seq -f '%060g' 3000")
    shell.see(r"3000\n\$")
    page, lines = shell.call("read", lines=2001), []
    while True:
        lines[:0] = page["text"].split("\n")
        if not page["more"]:
            break
        count, skip = map(int, re.search(r"lines=(\d+), skip=(\d+)", page["note"]).groups())
        page = shell.call("read", lines=count, skip=skip)
    assert lines == [*(f"{n:060}" for n in range(1001, 3001)), "$"]
    assert shell.call("read", lines=5, skip=9000)["text"] == ""


def test_a_wait_sees_what_a_flood_or_a_clear_takes_away(host, shell):
    cursor = shell.call("read")["cursor"]
    shell.run("echo fleet$((1 + 1)); clear")
    assert shell.call("wait", text="fleet2", since=cursor, timeout=0)["match"] == "fleet2"
    shell.run("seq 25000")
    assert shell.call("wait", regex="^24999$", since=cursor, timeout=0)["match"] == "24999"
    assert shell.call("wait", regex="^2\n3$", since=cursor, timeout=0)["match"] == "2\n3"


def test_send_and_key_return_a_repls_response(host):
    repl = host.open("env", "PYTHON_BASIC_REPL=1", sys.executable, "-q")
    repl.see(">>>")
    assert repl.enter("6 * 7")["text"] == "6 * 7\n42\n>>>"
    assert repl.enter("import time; time.sleep(0.8); print('late')")["text"].endswith("\nlate\n>>>")
    stuck = repl.call("send", text="print('asleep'); time.sleep(600)", enter=True, wait=True, timeout=0.1)
    assert stuck["timed_out"]
    assert f"since={stuck['cursor']}" in stuck["note"]
    # Python can lose a Ctrl-C that comes while it is still reading the line.
    repl.see("^asleep$")
    assert "KeyboardInterrupt" in repl.call("key", keys=["C-c"], wait=True)["text"]
    assert not repl.enter("exit()")["timed_out"]
