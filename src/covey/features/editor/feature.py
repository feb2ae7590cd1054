"""Editor and preview panes, and the files that they show."""

from covey.api.feature import Feature
from covey.features.editor.tools.editor import EditDocument, Folder
from covey.features.editor.tools.open import Open

FEATURE = Feature(tools=[EditDocument, Folder, Open])
