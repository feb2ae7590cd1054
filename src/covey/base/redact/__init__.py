"""Replace secrets in text with `[redacted]`, and leave hashes, ids and code alone.

Prose, which is whatever an agent or a person wrote, loses only known secrets and values with a secret's own shape.
Output, which is whatever a program printed or a file holds, also loses values that the name before them gives away.

The `redact` functions give finished text. The `mask` functions are for text that goes into an answer which says how
many values it lost: they leave masks, which `count_masks` finishes and counts once the answer has been put together.
"""

from collections.abc import Iterable

from covey.base.redact.known import KnownSecrets
from covey.base.redact.names import OUTPUT_RULES, begins_with_value
from covey.base.redact.rules import RuleSet, Span
from covey.base.redact.shapes import PROSE_RULES, TOKEN_RULES

# Enough to hold the longest private key in use.
CONTEXT = 8192
# A noncharacter, which Unicode reserves for a program's own use. It stands for a mask's closing bracket, so that text
# which merely says `[redacted]` is not counted.
_UNCOUNTED = "\ufdd7"
_MASK = f"[redacted{_UNCOUNTED}".encode()
_MAX_PASSES = 4
# No rule matches less than this, and no known secret is shorter.
_SHORTEST = 6

_BASE64_AS_X = bytes(ord("x" if bytes([n]).isalnum() or n in b"+/=" else " ") for n in range(256))

# They hold for the whole process, as the rules do: no reader may see one, wherever the text came from.
_known = KnownSecrets([])


def set_known_secrets(values: Iterable[str]) -> None:
    """Have these values replaced wherever they appear, in the place of those that were set before."""
    global _known
    _known = KnownSecrets(values)


def find_secret_shapes(data: bytes) -> list[Span]:
    """Return where the data holds values with a secret's own shape, such as a token or a private key, in order."""
    return sorted(TOKEN_RULES.find(data))


def redact(text: str) -> str:
    """Return output with each secret replaced by `[redacted]`. The name or header before a secret stays."""
    return count_masks(mask(text))[0]


def redact_prose(text: str) -> str:
    """Return prose with each secret replaced by `[redacted]`. No value goes because of its name."""
    return count_masks(mask_prose(text))[0]


def redact_part(text: str, start: int, stop: int) -> str:
    """Return `text[start:stop]` of some output, redacted as by `mask_part`."""
    return count_masks(mask_part(text, start, stop))[0]


def mask(text: str) -> str:
    """Return output with a mask for each secret."""
    return _mask(text, OUTPUT_RULES)


def mask_prose(text: str) -> str:
    """Return prose with a mask for each secret."""
    return _mask(text, PROSE_RULES)


def mask_part(text: str, start: int, stop: int) -> str:
    """Return `text[start:stop]` of some output, masked.

    What lies around it is read too, to find a secret that it cuts.
    """
    return _mask_part(text, start, stop, OUTPUT_RULES)


def mask_prose_part(text: str, start: int, stop: int) -> str:
    """Return `text[start:stop]` of some prose, masked as by `mask_part`."""
    return _mask_part(text, start, stop, PROSE_RULES)


def count_masks(text: str) -> tuple[str, int]:
    """Return the text with `[redacted]` for each mask, which leaves its length as it is, and the number of masks."""
    if _UNCOUNTED not in text:
        return text, 0
    return text.replace(_UNCOUNTED, "]"), text.count(_UNCOUNTED)


def replaced_sentence(count: int) -> str:
    """Return the sentence that tells a reader how many values were replaced. It is empty if none was."""
    if count == 0:
        return ""
    return "1 secret value was replaced." if count == 1 else f"{count:,} secret values were replaced."


def needs_lines_above(text: str) -> bool:
    """Return whether the text may begin inside a secret, or just after its name.

    The rows of a private key are long runs of base64.
    """
    data = _encoded(text)
    return b"x" * 40 in data.translate(_BASE64_AS_X) or _known.may_begin_inside(data) or bool(begins_with_value(data))


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _find(data: bytes, rules: RuleSet) -> list[Span]:
    return rules.find(data) + _known.find(data)


def _mask(text: str, rules: RuleSet) -> str:
    data = _encoded(text)
    if len(data) < _SHORTEST or not (spans := _find(data, rules)):
        return text
    # Taking one secret out can change how its neighbour reads.
    for _ in range(_MAX_PASSES):
        data = _replace(data, spans)
        if not (spans := _find(data, rules)):
            break
    return data.decode(errors="surrogatepass")


def _mask_part(text: str, start: int, stop: int, rules: RuleSet) -> str:
    before = _encoded(text[max(0, start - CONTEXT) : start])
    part = _encoded(text[start:stop])
    data = before + part + _encoded(text[stop : stop + CONTEXT])
    found = _find(data, rules)
    if rules is OUTPUT_RULES:
        found += _known.find_unfinished(data)
    shifted = ((first - len(before), last - len(before)) for first, last in found)
    spans = [(max(0, first), last) for first, last in shifted if last > 0 and first < len(part)]
    if not spans or not part:
        return text[start:stop]
    return _mask(_replace(part, spans).decode(errors="surrogatepass"), rules)


def _replace(data: bytes, spans: list[Span]) -> bytes:
    kept: list[bytes] = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            kept += data[position:start], _MASK
        position = max(position, end)
    return b"".join(kept) + data[position:]
