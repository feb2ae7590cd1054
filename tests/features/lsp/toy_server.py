"""A server for what real ones do not do on demand. Its language is words, and `bad` is an error.

Files in the project steer it. While `indexing` exists it says so and finds nothing; `crash` ends it at a hover; and
`also` names one more file for a rename to change. With `restless`, each of three questions sets off more indexing.
"""

import json
import re
import sys
import threading
import time
from pathlib import Path

texts, sending, indexed = {}, threading.Lock(), threading.Event()
# How many pings each bout of indexing lasts.
bouts, pings_left = [2, 1, 1], 0


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    with sending:
        sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        sys.stdout.buffer.flush()


def progress(**value):
    send(method="$/progress", params={"token": 1, "value": value})


def finish_indexing():
    while Path("indexing").exists():
        time.sleep(0.01)
    indexed.set()
    progress(kind="end")


def ranges(uri, word):
    for line, text in enumerate(texts[uri].split("\n")):
        for found in re.finditer(word, text):
            yield {"start": {"line": line, "character": found.start()}, "end": {"line": line, "character": found.end()}}


def publish(uri, found):
    diagnostics = [{"range": one, "message": "That is bad."} for one in found]
    for code in "kept", "faint":
        diagnostics += [{"range": one, "message": "Hm.", "severity": 4, "code": code} for one in ranges(uri, code)]
    send(method="textDocument/publishDiagnostics", params={"uri": uri, "diagnostics": diagnostics})


while header := sys.stdin.buffer.readline():
    while sys.stdin.buffer.readline().strip():
        pass
    message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
    params = message.get("params") or {}
    uri = params.get("textDocument", {}).get("uri")
    # More than a pipe holds.
    print("chatter " * 10_000, file=sys.stderr)
    match message["method"].removeprefix("textDocument/"):
        case "initialize":
            progress(kind="begin", title="Reading words", percentage=40)
            threading.Thread(target=finish_indexing, daemon=True).start()
            send(id=message["id"], result={"capabilities": {}})
        case "didOpen":
            texts[uri] = params["textDocument"]["text"]
            # In two parts, as servers do that check the syntax first.
            publish(uri, [])
            publish(uri, ranges(uri, "bad"))
        case "didChange":
            texts[uri] = params["contentChanges"][0]["text"]
        case "didClose":
            publish(uri, [])
        case "hover" if Path("crash").exists():
            sys.exit("\n\nout of words")
        case "references" if bouts and Path("restless").exists():
            pings_left = bouts.pop()
            progress(kind="begin", title="Reading more")
            send(id=message["id"], result=[])
        case "$/covey/ping" if pings_left:
            if not (pings_left := pings_left - 1):
                progress(kind="end")
            send(id=message["id"], error={"code": -32601, "message": "Unknown"})
        case "references":
            found = [{"uri": uri, "range": one} for one in ranges(uri, "word")]
            send(id=message["id"], result=found if indexed.is_set() else [])
        case "rename":
            edits = [{"range": one, "newText": params["newName"]} for one in ranges(uri, "word")]
            send(id=message["id"], result={"changes": {uri: edits, Path(Path("also").read_text()).as_uri(): edits}})
        case "exit":
            sys.exit()
        case _ if "id" in message:
            send(id=message["id"], error={"code": -32601, "message": "Unknown"})
