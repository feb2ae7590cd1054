"""After the keeper has been killed, Covey says so, and `stop` ends what outlived it."""

import os
import shlex
import subprocess
import sys

import psutil
import pytest

from covey import system
from tests.conftest import throwaway_covey
from tests.lab.harm import detached, doctor_says, end_host, keeper_of, kill_keeper, notices, panes_of
from tests.lab.host import end, running
from tests.lab.page import open_page
from tests.lab.panes import Shell
from tests.lab.waiting import eventually

KILLED = "keeper, the process that holds the panes' terminals, was killed or crashed"


def test_the_next_command_and_doctor_say_what_happened(covey):
    Shell(covey)
    kill_keeper(covey)
    assert KILLED in covey.json("panes", code=3)["error"]
    assert KILLED in doctor_says(covey, "keeper")


def test_it_is_told_even_if_no_host_saw_it(covey):
    Shell(covey)
    end_host(covey)
    assert end({keeper_of(covey)}, grace=0)
    eventually(lambda: KILLED in covey.run("panes").stderr)


def test_a_reboot_is_not_taken_for_a_killed_keeper(covey):
    Shell(covey)
    covey.cut_power()
    for path in covey.home.iterdir():
        os.utime(path, (psutil.boot_time() - 60,) * 2)
    assert "Covey is not running" in covey.json("panes", code=3)["error"]
    covey.start()
    assert notices(covey) == []


def test_an_open_page_is_told_before_the_host_goes(covey):
    with open_page(covey) as page:
        page.state()
        kill_keeper(covey)
        (card,) = page.state(lambda topics: topics["approvals"])["approvals"]
    assert KILLED in card["sentence"]


def test_the_next_start_names_what_still_runs_and_stop_ends_it(covey):
    stray = detached(Shell(covey))
    kill_keeper(covey)
    covey.start()
    (notice,) = notices(covey)
    assert KILLED in notice and f"'sleep' (process {stray.pid})" in notice
    assert len(panes_of(covey)) == 1 and running(stray)
    covey.stop()
    assert not running(stray)
    covey.start()
    assert notices(covey) == []


def test_stop_ends_what_outlived_the_keeper_with_no_host(covey):
    shell = Shell(covey)
    ways = ["nohup", "nohup env -i setsid"] if sys.platform == "linux" else ["nohup"]
    strays = [detached(shell, how) for how in ways]
    kill_keeper(covey)
    assert f"process {strays[0].pid}" in doctor_says(covey, "programs")
    assert KILLED in covey.json("stop")["done"]
    assert not any(map(running, strays))
    assert "Covey is not running" in covey.json("stop", code=3)["error"]


@pytest.fixture
def other_covey(request, system_programs):
    with throwaway_covey(request.node, [system_programs]) as other:
        yield other


def test_stop_leaves_the_programs_of_another_home_alone(covey, other_covey):
    other_covey.start()
    foreign_stray = detached(Shell(other_covey))
    kill_keeper(other_covey)
    # This Covey is started from a pane of the first, and so its host and keeper carry that pane's signs.
    shell = Shell(covey)
    variables = shlex.join(f"{name}={value}" for name, value in other_covey.env.items())
    assert shell.run(f"env -u COVEY_TOKEN {variables} {covey.exe} start").code == 0
    foreign_panes, foreign_host = panes_of(other_covey), other_covey.host()
    own_stray = detached(shell)
    kill_keeper(covey)

    covey.stop()

    assert (running(own_stray), running(foreign_stray)) == (False, True)
    assert (other_covey.host(), panes_of(other_covey)) == (foreign_host, foreign_panes)


@pytest.mark.linux
@pytest.mark.namespaces
def test_a_covey_with_the_same_folder_in_a_container_is_another_home(stopped_covey):
    covey = stopped_covey
    covey.home.mkdir(0o700, exist_ok=True)
    script = """
        mount -t tmpfs -o mode=700 none "$COVEY_HOME" && "$0" start --as-owner >&2 && "$0" new -- sleep 600 >&2
        echo started; read _; "$0" panes; "$0" stop
    """
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, covey.exe]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=covey.env, cwd=covey.folder, stdin=pipe, stdout=pipe, text=True) as container:
        assert container.stdout.readline() == "started\n"
        assert "Covey is not running" in covey.json("stop", code=3)["error"]
        assert "sleep" in container.communicate("\n")[0]


def test_homes_whose_paths_differ_in_a_few_digits_have_different_marks():
    homes = [f"/srv/covey-{month:02}-{day:02}/state" for month in range(1, 13) for day in range(1, 32)]
    assert len(set(map(system.home_mark, homes))) == len(homes)


def test_stop_works_when_no_host_can_start_but_only_for_the_owner(covey):
    shell = Shell(covey)
    token, started = shell.token, covey.processes()
    end_host(covey)
    (covey.home / "config.toml").write_text("not toml")
    assert "only the owner" in covey.json("stop", code=1, env={"COVEY_TOKEN": token})["error"]
    covey.stop()
    assert end(started, grace=0) == []
