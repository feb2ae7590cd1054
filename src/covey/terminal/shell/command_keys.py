"""The keys that make a shell run some text as one command, meaning what it would mean in a script."""

import re
import shlex

from covey.terminal.shell.marks import PREFIX

_PASTE = "\x1b[200~{}\x1b[201~"
# covey.fish binds Ctrl+Alt+] to an Enter that also takes a line that does not parse.
FISH_ENTER = "\x1b\x1d"
_HISTORY = r"![^\s=]|\A\s*\^"
_NEEDS_EVAL = {
    # It would run each line as a command of its own, and a line that is only a comment as none.
    "bash": re.compile(rf"{_HISTORY}|\n|\A\s*#"),
    # Its DEBUG trap comes late, or not at all, for what runs in a subshell.
    "bash3": re.compile(rf"{_HISTORY}|\n|\A\s*(?:[#({{]|\w+\s*\(|(?:for|while|until|if|case|time|function)\b)"),
    "zsh": re.compile(rf"{_HISTORY}|(?:\A|[\s;])#"),
}
# A tab would complete, and in the C locale a line editor takes a high byte for a Meta key.
_NOT_KEYS = re.compile(r"[^ -~]")
# Under the 1,024 bytes at which macOS cuts a line that the terminal driver collects.
_PIECE = 200
# The driver echoes later lines while the shell prompts for them, and a prompt inside a secret would disguise it.
_NO_PROMPTS = '__p="${PS1-}" __q="${PS2-}";PS1= PS2='
_PROMPTS_BACK = 'PS1="${__p-$PS1}" PS2="${__q-$PS2}";unset __p __q'


def marked(text: str, dialect: str, paste: bool, force_eval: bool = False) -> bytes:
    """Return the keys for a shell that marks its own commands. The text is typed as it is where that means the same."""
    if dialect == "fish":
        if "\t" in text:
            # Its editor drops a pasted tab.
            text = "eval '" + re.sub(r"[\\']", r"\\\g<0>", text).replace("\t", r"'\t'") + "'"
        return (_PASTE.format(text) + FISH_ENTER).encode()
    # zsh takes a paste at every prompt, but says so only after its mark.
    # Old bash takes none, whatever some program's output has turned on.
    paste = (paste and dialect != "bash3") or dialect == "zsh"
    if force_eval or _NEEDS_EVAL[dialect].search(text) or (not paste and _NOT_KEYS.search(text)):
        special = r"[\\'!]" if paste else r"[\\'!]|[^ -~]"
        text = f"eval $'{re.sub(special, lambda found: _escaped(found[0]), text)}'"
    return ((_PASTE.format(text) if paste else text) + "\r").encode()


def _escaped(character: str) -> str:
    named = {"\\": r"\\", "\n": r"\n", "\t": r"\t"}
    return named.get(character) or "".join(f"\\{byte:03o}" for byte in character.encode())


def wrapped(text: str, nonce: str, fish: bool, column: int, cols: int) -> bytes:
    """Return the keys for a shell that makes no marks: the command between two marks.

    The first also redraws the echo as the bare command. Each line is one block. If anything unseen is ahead of it, the
    shell cannot parse the line and runs none of it.
    """
    mark = rf"\033]{PREFIX.decode()}{nonce}"
    # The text goes as printf's format, in printable ASCII, since nothing is known about the line editor.
    spelled = [re.sub(r"[\\'!%]|[^ -~]|^-", lambda found: _octal(found[0]), piece) for piece in _pieces(text)]
    if fish:
        value = "'" + "".join(spelled) + "'"
        head = f"set __c (printf {value} | string collect)"
        run = "eval $__c"
        code = "$status"
        forget = "set -e __c"
        opening = "begin;"
        closing = ";end"
    else:
        value = "\\\r".join(f"'{piece}'" for piece in spelled)
        # Without `command`, a syntax error makes dash drop the rest of the line. zsh has no `command eval`.
        run = '$([ "${ZSH_VERSION-}" ]||echo command) eval "$__c"'
        head = f"__c=$(printf {value})"
        code = "$?"
        # After an unclosed quote in `eval`, bash 5.2 does not know the next line's `{` until it has parsed something.
        forget = "eval unset __c"
        opening = "{ "
        closing = ";}"
        if len(spelled) > 1:
            head = f"{_NO_PROMPTS}{closing}\r {opening}{head};{_PROMPTS_BACK}"

    def line(up: int) -> str:
        redraw = rf"\033[{up:03}A\033[{column + 1}G\033[J%s\n" if up else "%.0s"
        start = shlex.quote(rf"{redraw}{mark};start;%s\007")
        steps = f"""{head};printf {start} "$__c" "$PWD";{run};printf '{mark};done;%s\\007' {code};{forget}"""
        return f" {opening}{steps}{closing}"

    # Where the echo of several lines ends depends on the shell's line editor.
    rows = 0 if len(spelled) > 1 or fish else (column + len(line(1)) - 1) // cols + 1
    return line(rows).encode() + b"\r"


def _pieces(text: str) -> list[str]:
    """Cut between lines, options or words where that can be done: a secret in the echo is recognised only whole."""
    data = text.encode().decode("latin-1")
    pieces = []
    while len(data) > _PIECE:
        cut = next((at for gap in ("\n", " -", " ") if (at := data.rfind(gap, 1, _PIECE)) > 0), _PIECE)
        pieces.append(data[:cut])
        data = data[cut:]
    return [*pieces, data]


def _octal(byte: str) -> str:
    return "%%" if byte == "%" else f"\\{ord(byte):03o}"
