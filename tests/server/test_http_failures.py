"""Every failure over HTTP has a sentence and a stable code."""

from tests.lab.clients import Web


def test_each_kind_of_refusal_has_its_status_and_code(covey):
    web = Web(covey)
    owner = web.sign_in()

    def refusal(*request, **headers):
        status, body = web.request(*request, **headers)
        assert body.keys() == {"error", "code"}
        return status, body["code"]

    assert refusal("/api/tools/status", {}) == (401, "not_signed_in")
    assert refusal("/api/sign-in", {"code": "used"}) == (401, "not_signed_in")
    assert refusal("/api/tools/status", {}, owner, Origin="http://other.example") == (403, "not_allowed")
    assert refusal("/api/tools/status", {"colour": "red"}, owner) == (400, "usage")
    assert refusal("/api/tools/read", {"pane": "99"}, owner) == (409, "not_found")
