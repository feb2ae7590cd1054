"""Fixtures and rules for every test."""

import os
import signal
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants
from playwright.sync_api import Browser

from tests.lab.agents import AGENTS
from tests.lab.browser.app import App, page, signed_out_page
from tests.lab.browser.chromium import SharedChromium
from tests.lab.clock import VirtualClock
from tests.lab.host import Covey, Lab, link_system_programs
from tests.lab.in_process.host import InProcessCovey
from tests.lab.isolation import PROGRAMS, require_isolation
from tests.lab.model import Model

CHECKOUT = Path(__file__).parent.parent
# A test that uses one of these, itself or through another fixture, is left out of `scripts/test --quick`.
REAL_FIXTURES = {"system_programs", "shared_chromium", "uv_pip_on_a_mac"}
# Sharing compiled code saves a Node agent about half a second at each start. The isolation has a /tmp of its own.
NODE_COMPILE_CACHE = "/tmp/node-compile-cache"
HOSTS = pytest.StashKey[list[Covey]]()

settings.register_profile("covey", derandomize=True, database=None, max_examples=50, deadline=None)
settings.load_profile("covey")
# Hypothesis also draws on the constants of whatever modules are imported by then, and has no setting against that.
# A test's examples would depend on which tests its worker ran before it.
patch.object(providers, "_get_local_constants", Constants).start()


def pytest_configure(config: pytest.Config) -> None:
    # A run that a script put in the background ignores Ctrl-C, and so would every program that a test starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Hypothesis keeps caches even with no database, and the checkout is read-only in isolation.
    if cache := getattr(config, "cache", None):
        set_hypothesis_home_dir(cache.mkdir("hypothesis"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    for item in items:
        if "stopped_lab" in item.fixturenames:
            item.add_marker("agents")
        if REAL_FIXTURES.intersection(item.fixturenames) or any(map(item.get_closest_marker, ("agents", "namespaces"))):
            item.add_marker("real")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report() -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    refuse_skip(report)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    refuse_skip(report)
    if report.failed:
        for covey in item.stash.get(HOSTS, []):
            report.sections += [(title, text) for title, text in covey.evidence().items() if text]
    return report


def refuse_skip(report: pytest.CollectReport | pytest.TestReport) -> None:
    """A skipped test looks like a passing one, so it counts as a failure."""
    if report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Tests may not be skipped: {report.longrepr}"


@pytest.fixture(scope="session")
def system_programs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder for PATH that has the system's programs and no agent."""
    folder = tmp_path_factory.mktemp("bin")
    link_system_programs(folder)
    return folder


@contextmanager
def throwaway_covey(test: pytest.Item, path: list[Path]) -> Iterator[Covey]:
    # Shorter than `tmp_path`: agents put sockets under HOME, and paths on a screen wrap.
    with tempfile.TemporaryDirectory(prefix="covey-", dir="/tmp") as root:
        covey = Covey(Path(root).resolve(), path)
        test.stash.setdefault(HOSTS, []).append(covey)
        try:
            yield covey
        finally:
            covey.close()


@pytest.fixture
def stopped_host(clock: VirtualClock, tmp_path_factory: pytest.TempPathFactory) -> Iterator[InProcessCovey]:
    # Pytest and `tempfile` choose their folders once, and must not choose one that goes with this test.
    tempfile.gettempdir()
    tmp_path_factory.getbasetemp()
    with (
        tempfile.TemporaryDirectory(prefix="covey-", dir="/tmp") as root,
        closing(InProcessCovey(Path(root).resolve(), clock)) as host,
    ):
        yield host


@pytest.fixture
def host(stopped_host: InProcessCovey) -> InProcessCovey:
    """A running host in this process, on the virtual clock, whose panes run stand-ins."""
    stopped_host.start()
    return stopped_host


@pytest.fixture
def stopped_covey(request: pytest.FixtureRequest, system_programs: Path) -> Iterator[Covey]:
    with throwaway_covey(request.node, [system_programs]) as covey:
        yield covey


@pytest.fixture
def covey(stopped_covey: Covey) -> Covey:
    """A running host that can find no agent."""
    stopped_covey.start()
    return stopped_covey


@pytest.fixture
def stopped_lab(request: pytest.FixtureRequest, system_programs: Path) -> Iterator[Lab]:
    require_isolation()
    with Model() as model, throwaway_covey(request.node, [PROGRAMS, system_programs]) as covey:
        covey.env["NODE_COMPILE_CACHE"] = NODE_COMPILE_CACHE
        agents = {agent.name: agent(covey.user_home, covey.folder, model.url) for agent in AGENTS}
        for agent in agents.values():
            agent.configure()
            covey.env |= agent.env
        yield Lab(covey, model, agents)


@pytest.fixture
def lab(stopped_lab: Lab) -> Lab:
    """A running host with real agents on its PATH. It fails outside `scripts/isolated`."""
    stopped_lab.covey.start()
    # Stories that run a command with every agent expect no dialog of pi. The tests of its gate turn that on.
    stopped_lab.covey.json("settings", "gate", "false")
    # A failed test shows the host's log, which then says why each state and turn was judged as it was.
    stopped_lab.covey.json("settings", "debug_log", "true")
    return stopped_lab


@pytest.fixture
def out() -> Path:
    """Where to leave screenshots and results: test-output/ in the checkout, from inside the isolation too."""
    folder = Path(os.environ.get("COVEY_TEST_OUT", CHECKOUT / "test-output"))
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def shared_chromium() -> Iterator[SharedChromium]:
    with SharedChromium() as shared:
        yield shared


@pytest.fixture
def chromium(shared_chromium: SharedChromium) -> Iterator[Browser]:
    """This worker's one browser, with no profile open. A test that uses it cannot call `asyncio.run`."""
    with shared_chromium.lent() as browser:
        yield browser


@pytest.fixture
def app(chromium: Browser, covey: Covey) -> Iterator[App]:
    """The page in a fresh profile, signed in to `covey`."""
    with page(chromium, covey) as app:
        yield app


@pytest.fixture
def visitor(chromium: Browser, covey: Covey) -> Iterator[App]:
    """A browser that has not opened the page yet."""
    with signed_out_page(chromium, covey) as app:
        yield app
