"""An agent's conversation as a chat, and its transcript."""

from covey.api.feature import Feature
from covey.features.chat.tools.chat import Chat, ChatChanges, ShowChat
from covey.features.chat.tools.composer import ChatSent, Compose
from covey.features.chat.tools.transcript import ReadTranscript

FEATURE = Feature(tools=[Chat, ChatChanges, ChatSent, Compose, ReadTranscript, ShowChat])
