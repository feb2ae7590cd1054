"""One sentence is worded for each door."""

import ast
import json
import re
from pathlib import Path

import covey
from covey.access.identity.callers import OWNER
from covey.api.arguments import MACHINE
from covey.api.dispatch import Dispatch
from covey.api.numbering import Numbering
from covey.api.tool import Call
from covey.base.hints import advice, advised, for_others, option, options, packed, unpacked, use
from covey.base.ids import Sentence, worded
from covey.base.readers import PAGE, Door, Reader
from covey.features.registry import COMMANDS, FEATURES
from tests.lab.callers import Member
from tests.lab.clients import Web

SOURCE = Path(covey.__file__).parent
# These speak only to a terminal.
NOT_SHARED = {"client", "server", "store", "terminal_ui"}
SHARED = [path for path in SOURCE.rglob("*.py") if not NOT_SHARED & set(path.relative_to(SOURCE).parts)]


def calls_in_source():
    for path in SHARED:
        text = path.read_text()
        if "Error(" in text or "covey.base.hints" in text:
            for node in ast.walk(ast.parse(text)):
                if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                    yield f"{path.relative_to(SOURCE)}:{node.lineno}", node


def test_each_door_has_its_own_words_for_a_call(host):
    mcp = host.services[Dispatch].reader(Call(OWNER, door=Door.MCP))
    words = {
        use("wait", approval=12): ("`wait --approval 12`", "`wait(approval=12)`"),
        use("panes"): ("`panes`", "`panes`"),
        use("read", 3, since="80"): ("`read 3 --since 80`", '`read(pane="3", since=80)`'),
        use("note", "a b", "VALUE"): ("`note 'a b' VALUE`", '`note(key="a b", value=VALUE)`'),
        use("key", 3, "Escape"): ("`key 3 Escape`", '`key(pane="3", keys=["Escape"])`'),
        use("task show", "ID"): ("`task show ID`", '`task(action="show", task=ID)`'),
        use("trust", "on"): ("`trust on`", "`covey trust on` at a shell"),
        use("panes", tsv=True): ("`panes --tsv`", "`covey panes --tsv` at a shell"),
        option("no_wait"): ("--no-wait", "`no_wait`"),
        options(last=True, cursor="7"): ("`--last --cursor 7`", "`last=true, cursor=7`"),
    }
    assert {hint: (str(hint), worded(Sentence(hint), mcp)) for hint in words} == words


def test_the_page_gets_no_advice_and_the_owner_is_not_sent_to_the_owner():
    sentence = Sentence("Commit it", advice(", or ", for_others("have the owner "), "use ", option("force")), ".")
    assert sentence == "Commit it, or have the owner use --force."
    assert worded(sentence, Reader(is_owner=True)) == "Commit it, or use --force."
    assert worded(sentence, PAGE) == "Commit it."
    assert worded(advised("No base", "use ", option("base"), in_page="choose one"), PAGE) == "No base; choose one."


def test_a_stored_sentence_can_still_be_worded_for_the_page():
    sentence = advised("It stopped", use("finish", "cart", log=True), " and ", options(turn=3), for_others(" may help"))
    stored = json.dumps({"said": packed(sentence), "other": packed("plain")})
    loaded = json.loads(stored, object_hook=unpacked)
    assert loaded == {"said": sentence, "other": "plain"}
    assert loaded["said"].parts == sentence.parts
    assert worded(loaded["said"], PAGE) == "It stopped."


def test_an_id_in_a_hint_is_renumbered_for_another_machine():
    sentence = advised("It goes on", use("wait", 3, command="4"), " waits")
    assert Numbering(1, "far").sentence(sentence) == "It goes on; `wait 10000003 --command 4` waits."


def test_one_failure_comes_through_three_doors_and_the_callers_text_stays_as_it_is(host):
    web = Web(host)
    fact = "There is no tab '`tab list` --x'"
    asked = {"action": "open", "tab": "`tab list` --x"}
    assert host.json("tab", "open", asked["tab"], code=1)["error"] == f"{fact}; `tab list` lists them."
    assert web.request("/api/tools/tab", asked, web.sign_in())[1]["error"] == f"{fact}."
    by_name = web.request("/api/tools/tab", asked, Member(web, "lead").token)[1]["error"]
    assert by_name == f'{fact}; `tab(action="list")` lists them.'


def test_every_hint_names_a_tool_and_arguments_that_exist():
    arguments = {MACHINE, *(name for tool in FEATURES.tools for name in tool.args.by_name())}
    checked = 0
    for place, call in calls_in_source():
        first = call.args[0].value if call.args and isinstance(call.args[0], ast.Constant) else None
        if call.func.id == "option" and first:
            assert first in arguments, place
        elif call.func.id == "use" and first:
            name, _, action = first.removeprefix("covey ").partition(" ")
            tool = COMMANDS[name].tool_for(action or None)
            assert len(call.args) - 1 <= len(tool.positional), place
            assert {keyword.arg for keyword in call.keywords} <= {None, *tool.args.by_name()}, place
            checked += 1
    assert checked > 100


def test_no_failure_has_a_flag_or_a_command_of_coveys_as_plain_text():
    """Use `option`, `use` and `advice` from `base/hints.py`."""
    typed = re.compile(r"(?<![\w-])--[a-z]|`covey |have the owner")
    other_programs = re.compile(r"`(git|gh|tea|ssh) [^`]*`")
    found = [
        place
        for place, call in calls_in_source()
        if call.func.id.endswith("Error") and call.args and isinstance(call.args[0], ast.Constant | ast.JoinedStr)
        if typed.search(other_programs.sub("", ast.unparse(call.args[0])))
    ]
    assert found == []
