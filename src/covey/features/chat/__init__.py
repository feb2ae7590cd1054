"""An agent's conversation as a chat, and its transcript."""

from covey.api.feature import Feature
from covey.features.chat.composers import Composers
from covey.features.chat.tools import composer
from covey.features.chat.tools.chat import Chat, ChatChanges, ShowChat
from covey.features.chat.tools.transcript import ReadTranscript

FEATURE = Feature(
    services=[Composers],
    tools=[Chat, ChatChanges, ReadTranscript, ShowChat, composer.ChatSent, *composer.SUBCOMMANDS],
)
