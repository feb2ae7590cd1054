"""What the tests of the Gitea client share."""

import asyncio
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from covey.features.pull_requests.forges.gitea.forge import Gitea
from covey.features.pull_requests.forges.gitea.logins import Login
from covey.features.pull_requests.forges.quota import Quota
from tests.lab.repos import POEM, Repo

TOKEN = "0123456789abcdef0123456789abcdef01234567"


class Client:
    """A `Gitea` whose methods block. `cost` is the number of requests that the last one made."""

    def __init__(self, url, token=TOKEN, env=None, insecure=False):
        self.forge = Gitea(Login(url, token, insecure), env or {}, Quota("the forge"))
        self.cost = 0

    def __getattr__(self, name):
        def call(*args):
            before = self.forge.quota.spent
            try:
                return asyncio.run(getattr(self.forge, name)(*args))
            finally:
                self.cost = self.forge.quota.spent - before

        return call

    def pull(self, question):
        return self.pulls([question])[question]


def signed_in(lab):
    return Client(lab.url, lab.env["GITEA_TOKEN"])


def poem_repo(folder):
    return Repo.make(folder / "repo", folder, {"poem": POEM})


def branch(repo, name, old="line 10\n", new="ten\n"):
    """Make a branch from main with one change to the poem, and return its commit."""
    repo.git("checkout", "-qb", name, "main")
    repo.edit("poem", old, new)
    return repo.commit(message=name)


@contextmanager
def serving(answer, tls=None):
    """Run a server for what Gitea will not do on demand. `answer` turns a request into (status, headers, body)."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append(self)
            status, headers, body = answer(self)
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(data)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            # A client may refuse an answer by its length.
            with suppress(ConnectionError):
                self.wfile.write(data)

        do_POST = do_PATCH = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"https://localhost:{server.server_port}" if tls else f"http://127.0.0.1:{server.server_port}"
        server.requests = requests
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def repo_json(name="o/r", number=1):
    return {"id": number, "full_name": name, "html_url": f"https://forge.invalid/{name}", "default_branch": "main"}
