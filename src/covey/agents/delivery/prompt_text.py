"""Turn any text into a prompt that an agent can only take as prose."""

import re
from collections.abc import Collection

from covey.base.errors import UsageError
from covey.base.text import CONTROL

# A first prompt goes by argument, and Linux takes no more than 128 KiB in one.
MAX_PROMPT = 100_000
# Anything else at the end may open a completion menu, or escape the Enter.
_PLAIN_END = re.compile(r"(^|\s)\w+[.,?!]*\Z")
_OWNER = "the owner"


def typeable(text: str) -> str:
    """Return text with plain line breaks and nothing that would act as a key."""
    text = text.replace("\r\n", "\n")
    if control := CONTROL.search(text):
        raise UsageError(
            f"The text holds the control character U+{ord(control[0]):04X}; remove it, or press keys with `key`."
        )
    return text


def checked_prompt(text: str) -> str:
    size = len(text.encode())
    if size > MAX_PROMPT:
        raise UsageError(f"The prompt is {size:,} bytes, over the limit of {MAX_PROMPT:,}; put it in a file.")
    text = typeable(text).removeprefix("\ufeff").rstrip()
    if not text:
        raise UsageError("The prompt is empty.")
    return text


def as_prose(text: str, sender: str | None, bare_commands: Collection[str]) -> str:
    """Return text that no agent takes for a command, labelled with its sender.

    `sender` is None for the owner, whose words get a label only where they could pass for a command.
    """
    if sender is not None or not text[0].isalnum() or text.lower() in bare_commands:
        text = f"[from {sender or _OWNER}] {text}"
    return text if _PLAIN_END.search(text[-200:]) else text + " "


def without_label(prompt: str) -> str:
    """Return a prompt without the label of its sender, whoever that is."""
    return re.sub(r"\A\[from [^\]\n]*\] ", "", prompt)


def as_written(prompt: str) -> str:
    """Return a prompt without the label that `as_prose` may have given the owner's words."""
    return prompt.removeprefix(f"[from {_OWNER}] ")
