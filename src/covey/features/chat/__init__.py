"""An agent's conversation as a chat, and its transcript."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.chat.composers import Composers
from covey.features.chat.conversations import ConversationFinder
from covey.features.chat.tools import composer
from covey.features.chat.tools.changes import ChatChanges
from covey.features.chat.tools.chat import Chat, ShowChat
from covey.features.chat.tools.transcript import ReadTranscript

FEATURE = Feature(
    purpose=Purpose.WATCHING,
    services=[Composers, ConversationFinder],
    tools=[Chat, ChatChanges, ReadTranscript, ShowChat, composer.ChatSent, *composer.SUBCOMMANDS],
)
