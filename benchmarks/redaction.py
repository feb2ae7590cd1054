"""Both errors of redaction: the secrets that it misses, and the lines of ordinary code that it changes."""

import random
import string
from collections import Counter
from collections.abc import Callable, Iterator

from benchmarks import code_corpus
from benchmarks.sampling import expect
from benchmarks.secret_forms import PASSWORD_FORMS, TOKEN_FORMS
from benchmarks.table import grid
from covey.base.redact import redact, redact_prose

Redact = Callable[[str], str]

# A secret has leaked if this many of its characters are left in a row.
LEAK = 5
_WORDS = ["Amber", "Falcon", "Harbour", "Lantern", "Meadow", "Pepper", "Quartz", "Willow"]


def cases() -> Iterator[tuple[str, str, str]]:
    """Each form with three made-up values, as its name, the text and the value."""
    chance = random.Random(1)

    def drawn(alphabet: str, length: int) -> str:
        return "".join(chance.choices(alphabet, k=length))

    alphanumeric = string.ascii_letters + string.digits
    for name, form in (PASSWORD_FORMS | TOKEN_FORMS).items():
        if name in PASSWORD_FORMS:
            word_and_number = chance.choice(_WORDS).lower() + drawn(string.digits, 2)
            values = [word_and_number, "".join(chance.sample(_WORDS, 3)), drawn(alphanumeric + "!%*+_-", 16)]
        else:
            values = [drawn("0123456789abcdef", 32), drawn(alphanumeric, 40), drawn(alphanumeric + "+/", 43) + "="]
        for value in values:
            yield name, form.replace("§", value), value


def misses(redactor: Redact) -> Counter[str]:
    """For each form that leaks, how many of its values do."""
    leaked: Counter[str] = Counter()
    for name, text, value in cases():
        shown = redactor(f"$ cat settings\n{text}\n$")
        if any(value[start : start + LEAK] in shown for start in range(len(value) - LEAK + 1)):
            leaked[name] += 1
    return leaked


def changed_lines(text: str, redactor: Redact) -> int:
    """How many lines do not come out as they went in."""
    shown = redactor(text)
    return 0 if shown == text else (Counter(text.split("\n")) - Counter(shown.split("\n"))).total()


def _code_row(label: str, held_out: bool) -> list[str]:
    totals: Counter[str] = Counter()
    for _, text in code_corpus.sources(held_out):
        totals["files"] += 1
        totals["lines"] += text.count("\n")
        totals["output"] += changed_lines(text, redact)
        totals["prose"] += changed_lines(text, redact_prose)
    expect(totals["lines"] > 0, "the corpus holds no code; run scripts/setup")
    return [label, *(f"{totals[column]:,}" for column in ("files", "lines", "output", "prose"))]


def rows(rounds: int) -> Iterator[str]:
    """Nothing here varies, so one round is enough."""
    leaked = misses(redact)
    forms = len(PASSWORD_FORMS) + len(TOKEN_FORMS)
    values = sum(1 for _ in cases())
    yield grid(
        ["Held-out forms", "Forms that leak", "Values", "Values that leak"],
        [[str(forms), str(len(leaked)), str(values), str(leaked.total())]],
    )
    yield "Values that leak, by form: " + "; ".join(f"{name} {count}" for name, count in leaked.items())
    yield grid(
        ["Code", "Files", "Lines", "Lines changed as output", "Lines changed as prose"],
        [_code_row("Tuned on", held_out=False), _code_row("Held out", held_out=True)],
    )
