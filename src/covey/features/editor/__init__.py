"""Editor and preview panes, and the files that they show."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.editor.tools import document
from covey.features.editor.tools.folder import ListFolder
from covey.features.editor.tools.open import Open

FEATURE = Feature(purpose=Purpose.SHOWING, tools=[*document.SUBCOMMANDS, ListFolder, Open])
