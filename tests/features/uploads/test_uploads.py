"""Files that are dropped or pasted on a pane."""

import os

from tests.lab.clients import Web
from tests.lab.panes import Shell


def test_only_the_owner_uploads_and_the_name_stays_a_name(host):
    web = Web(host)
    status, stored = web.request("/api/upload?name=../../a%20b$(x).png", b"\x89PNG", web.sign_in())
    assert (status, os.path.basename(stored["path"])) == (200, "a-b-x-.png")
    assert [file.read_bytes() for file in host.home.glob("uploads/*/*")] == [b"\x89PNG"]
    assert web.request("/api/upload?name=x", b"x", Shell(host).token)[0] == 403
