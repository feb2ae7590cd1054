"""Usage and news of a linked machine."""

from tests.features.machines.conftest import box as box
from tests.features.machines.conftest import other_machine as other_machine
from tests.lab.callers import Owner
from tests.lab.spending import converse, request


def test_each_machine_reports_its_own(stopped_covey, box):
    covey = stopped_covey
    converse(covey, request(1))
    converse(box.far, request(2))
    here = covey.run("usage").stdout
    assert "$1.00" in here and "This leaves out box; --machine asks another machine." in here
    assert covey.json("usage", "--machine", "box")["total"]["cost"] == 2
    assert covey.json("usage", "--workspace", "box:project")["total"]["cost"] == 2
    assert covey.json("digest", "--machine", "box", "--since", "1h")["news"]["usage"]["cost"] == 2
    assert Owner(covey)("news", machine="box")["news"]["usage"]["cost"] == 2
