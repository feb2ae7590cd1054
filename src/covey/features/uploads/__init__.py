"""Files dropped or pasted on a pane. The page cannot know a file's real path, so the agent is given a copy's."""

from covey.api.feature import Feature
from covey.features.uploads import http_api
from covey.features.uploads.uploads import Uploads

FEATURE = Feature(services=[Uploads], routes=http_api.ROUTES)
