"""Recovery from harm to Covey's own files and processes, and the notices that tell the owner of it."""

from functools import cache, partial
from pathlib import Path

from covey import home_processes
from covey.access.approvals.notices import Notices
from covey.agents.catalog import Catalog
from covey.agents.delivery.turns import Turns
from covey.api.feature import Feature
from covey.api.services import Services
from covey.base.text import counted
from covey.home import KEEPER_KILLED, Home
from covey.keeper.link import KeeperLink, out_of_reach_message
from covey.server.state_folder_watch import StateFolderWatch
from covey.store.checkpoints import Checkpoints
from covey.store.database import Database
from covey.workspace import database_recovery, keeper_copy, stray_processes

# The subjects of notices. Each takes the place of the last one on its subject.
_DATABASE = "database"
_KEEPER = "keeper"


def link_to_keeper(home: Home) -> KeeperLink:
    """Connect to the home's keeper, which is looked for among the processes if its files have gone."""
    return KeeperLink(lambda: [process.pid for process in home_processes.find(home_processes.KEEPER, home.state)])


def recover_database(home: Home, database: Database, keeper: KeeperLink) -> int | None:
    """Before anything reads the database, write back what the running programs need. See `database_recovery`."""
    catalog = cache(partial(Catalog, Path(home.settings, "agents")))

    def agent_of(command_line: list[str]) -> str | None:
        agent = catalog().recognise(command_line, surely=True)
        return agent.id if agent else None

    if (adopted := database_recovery.recover(database, keeper, agent_of)) is not None:
        # A prompt that an older copy shows as waiting may have been typed since, and must not be typed twice.
        turns = Turns(database)
        for turn in list(turns.open.values()):
            turns.end(turn, "unconfirmed", "the database was replaced by an older copy, so its outcome is not known")
    return adopted


def _resume(database: Database, keeper: KeeperLink, checkpoints: Checkpoints, services: Services) -> None:
    # Only now, so that its first copy has every pane that has been taken over.
    services.declare(keeper_copy.KeeperCopy)
    services.build(keeper_copy.KeeperCopy)
    database.inserted.connect(partial(keeper_copy.note_id, keeper))

    def remember_generation() -> None:
        keeper.remember(keeper_copy.GENERATION, database.file.generation)

    remember_generation()
    checkpoints.checkpointed.connect(remember_generation)
    # No copy has this generation yet, so the next host knows that the file is not the one that it should be.
    checkpoints.lost.connect(lambda: keeper.remember(keeper_copy.GENERATION, database.file.generation + 1))
    keeper.quitted.connect(checkpoints.rebuild)


DAMAGE = Feature(services=[Notices, Checkpoints], resume=_resume)


def tell_of_damage(services: Services, watch: StateFolderWatch, adopted: int | None) -> None:
    """Give the owner a notice of each harm, past or to come. `adopted` is what `recover_database` returned."""
    notices = services[Notices]
    _tell_of_database(notices, services[Database], services[Checkpoints], adopted)
    _tell_of_keeper(notices, services[Home], services[KeeperLink], watch)


def _tell_of_database(notices: Notices, database: Database, checkpoints: Checkpoints, adopted: int | None) -> None:
    path = database.file.path
    if adopted is not None:
        kept = f"Covey has adopted the {counted(adopted, 'pane')} that it found running. " if adopted else ""
        notices.give(
            _DATABASE,
            f"The database {path} was deleted, emptied or replaced by an older copy while Covey ran. {kept}"
            "Whatever else the file lacks, such as mail, tasks, notes, layout and sign-ins, is lost.",
        )
    written_again = (
        f"The database {path} was deleted while Covey ran, and has been written again with nothing lost. "
        "To start afresh, run `covey stop` before you delete it."
    )
    checkpoints.written_again.connect(lambda: notices.give(_DATABASE, written_again))
    database.damaged.connect(lambda message: notices.give(_DATABASE, message, lasting=False))


def _tell_of_keeper(notices: Notices, home: Home, keeper: KeeperLink, watch: StateFolderWatch) -> None:
    if keeper.replaces_killed:
        notices.give(_KEEPER, f"{KEEPER_KILLED}.{_about_strays(home)}")
    elif keeper.fresh:
        # `covey stop` or a reboot has ended whatever that notice was about.
        notices.withdraw(_KEEPER)
    killed = f"{KEEPER_KILLED}. Run `covey start` to bring the layout back."
    keeper.killed.connect(lambda: notices.give(_KEEPER, killed, lasting=False))
    has_told = False

    def check_reach() -> None:
        nonlocal has_told
        if keeper.is_out_of_reach and not has_told:
            has_told = True
            notices.give(_KEEPER, out_of_reach_message(keeper.pid))

    watch.mended.connect(check_reach)


def _about_strays(home: Home) -> str:
    if found := stray_processes.find(home.state):
        return f" Still running in no pane: {stray_processes.describe(found)}. `covey stop` ends them too."
    return ""
