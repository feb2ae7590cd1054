"""Finishing a worktree: committing its work, checking it and merging it into its base."""

import os

from covey.api.feature import Feature
from covey.base.signals import background
from covey.features.landing.finisher import Finisher
from covey.features.landing.scratch_folders import ScratchFolders
from covey.features.landing.tools.finish import Finish
from covey.home import Home


def _scratch_folders(home: Home) -> ScratchFolders:
    return ScratchFolders(os.path.join(home.state, "checks"))


def _resume(folders: ScratchFolders) -> None:
    background(folders.sweep(folders.leftovers()))


FEATURE = Feature(services=[_scratch_folders, Finisher], tools=[Finish], resume=_resume)
