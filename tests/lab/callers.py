"""The owner, a pane and a paired device, calling tools over HTTP, which is far quicker than a command."""

from tests.lab.clients import Web
from tests.lab.page import page_at
from tests.lab.panes import Shell

HOST = "desk.example.test"
URL = f"https://{HOST}"
PROXIED = {"Host": HOST, "Origin": URL}


class Caller:
    def __init__(self, web, token):
        self.web, self.token = web, token

    def __call__(self, tool, **arguments):
        status, body = self.web.request(f"/api/tools/{tool}", arguments, self.token)
        assert status == 200, body
        return body

    def refused(self, tool, **arguments):
        status, body = self.web.request(f"/api/tools/{tool}", arguments, self.token)
        assert status != 200, body
        return body["error"]


class Owner(Caller):
    """A wait of theirs that runs out fails the test."""

    def __init__(self, covey):
        super().__init__(web := Web(covey), web.sign_in())

    def __call__(self, tool, **arguments):
        answer = super().__call__(tool, **arguments)
        assert not answer.get("timed_out"), answer
        return answer

    def run(self, pane, command):
        return self("run", pane=pane, command=command)["output"].strip()


class Member(Caller):
    """A new shell pane."""

    def __init__(self, web, name, **options):
        self.name, self.shell = name, Shell(web.covey, "--name", name, **options)
        self.id = self.shell.id
        super().__init__(web, self.shell.token)

    def mail(self):
        return [(message["from"], message["text"]) for message in self("inbox")["messages"]]


class Device:
    """Its requests go to the host's own port, with the headers that a proxy would pass on."""

    def __init__(self, web, name, given):
        self.web, self.name = web, name
        self.code = web.covey.json("pair", name, "--rights", given, "--url", URL)["url"].partition("#code=")[2]
        self.token = web.request("/api/sign-in", {"code": self.code}, **PROXIED)[1]["token"]

    def request(self, path, body=None, **options):
        return self.web.request(path, body, self.token, **options, **PROXIED)

    def call(self, tool, **arguments):
        return self.request(f"/api/tools/{tool}", arguments)[1]

    def refused(self, tool, **arguments):
        return (
            self.call(tool, **arguments).get("error", "").startswith(("A paired device cannot", "This device cannot"))
        )

    def page(self):
        return page_at(self.web.covey, self.web.address, HOST, URL, self.token)
