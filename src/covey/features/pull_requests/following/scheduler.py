"""The one scheduler of questions to forges. It asks each about all its pull requests at once, or about nothing."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field

from covey.api.audience import Audience
from covey.base.errors import CoveyError
from covey.base.signals import Signal, background, until
from covey.features.pull_requests.following.schedule import next_question_at
from covey.features.pull_requests.forges.interface import Forge, Pull, Question
from covey.features.pull_requests.forges.locator import Forges, ForgeSite
from covey.features.worktrees.worktrees import Worktrees

Answers = Mapping[Question, Pull | None]
log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Watch:
    """Some questions that are asked in every round, and what is done with the answers."""

    site: ForgeSite
    workspace: int
    """The workspace whose login asks."""
    questions: Collection[Question]
    on_answers: Callable[[Forge, Answers, float], Awaitable[bool]]
    """The function that is given the answers and the time at which they were asked for. It says if they were news."""
    on_error: Callable[[CoveyError], None]


@dataclass
class _Site:
    """The schedule of one forge."""

    watches: dict[Hashable, Watch] = field(default_factory=dict)
    asked: float = 0
    news: float = field(default_factory=time.time)
    forges: list[Forge] = field(default_factory=list)
    """The logins that asked in the last round."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Scheduler:
    """Runs a task for each forge that there are questions for."""

    def __init__(self, forges: Forges, worktrees: Worktrees, audience: Audience) -> None:
        self._forges = forges
        self._worktrees = worktrees
        self._audience = audience
        self._sites: dict[ForgeSite, _Site] = {}
        self._changed: Signal[()] = Signal()

    def watch(self, key: Hashable, watch: Watch, is_news: bool = True) -> None:
        """Begin a watch, or replace the one with this key. After news the forge is asked soon, and often."""
        self.unwatch(key)
        if watch.site not in self._sites:
            self._sites[watch.site] = _Site()
            background(self._keep_asking(watch.site))
        self._sites[watch.site].watches[key] = watch
        if is_news:
            self.hurry(watch.site)

    def unwatch(self, key: Hashable) -> None:
        for site in self._sites.values():
            if site.watches.pop(key, None):
                self._changed.emit()

    def hurry(self, site: ForgeSite) -> None:
        if site in self._sites:
            self._sites[site].news = time.time()
            self._changed.emit()

    async def ask_now(self, workspaces: Collection[int]) -> None:
        """Ask the forges of some workspaces' watches at once, as far as their quotas allow."""
        wanted = time.time()
        sites = [
            site for site in self._sites.values() if any(one.workspace in workspaces for one in site.watches.values())
        ]
        await asyncio.gather(*(asyncio.shield(background(self._round(site, wanted))) for site in sites))

    async def _keep_asking(self, name: ForgeSite) -> None:
        site = self._sites[name]
        while site.watches:
            due = self._due(site)
            if time.time() >= due:
                await self._round(site, due)
                continue

            def has_moved(before: float = due) -> bool:
                return not site.watches or self._due(site) != before

            await until(has_moved, self._changed, self._audience.changed, timeout=due - time.time())
        del self._sites[name]

    def _due(self, site: _Site) -> float:
        free = min((forge.quota.free_at(by_timer=True) for forge in site.forges), default=0)
        return max(free, next_question_at(site.asked, site.news, self._audience.has_visible_page))

    async def _round(self, site: _Site, wanted: float) -> None:
        """Ask all of a forge's questions, unless that has been done since it was `wanted`."""
        async with site.lock:
            if site.asked >= wanted:
                return
            site.asked = time.time()
            try:
                groups = await self._by_login(list(site.watches.values()))
                site.forges = [forge for forge, _ in groups]
                for forge, watches in groups:
                    if forge.quota.is_free and await self._ask(site, forge, watches):
                        site.news = time.time()
            except Exception:
                log.exception("Asking about pull requests failed")
            self._changed.emit()

    async def _by_login(self, watches: list[Watch]) -> list[tuple[Forge, list[Watch]]]:
        groups: dict[int, tuple[Forge, list[Watch]]] = {}
        for workspace in {watch.workspace for watch in watches}:
            own = [watch for watch in watches if watch.workspace == workspace]
            try:
                forge = await self._forges.reach(own[0].site, await self._worktrees.environment(workspace))
            except CoveyError as error:
                for watch in own:
                    watch.on_error(error)
            else:
                groups.setdefault(id(forge.quota), (forge, []))[1].extend(own)
        return list(groups.values())

    async def _ask(self, site: _Site, forge: Forge, watches: list[Watch]) -> bool:
        began = time.time()
        try:
            with forge.quota.charging():
                answers = await forge.pulls(list(dict.fromkeys(one for watch in watches for one in watch.questions)))
        except CoveyError as error:
            for watch in watches:
                watch.on_error(error)
            return False
        is_news = False
        for watch in watches:
            try:
                if watch in site.watches.values():
                    is_news |= await watch.on_answers(forge, answers, began)
            except CoveyError as error:
                watch.on_error(error)
            except Exception:
                log.exception("Acting on a pull request's answer failed")
        return is_news
