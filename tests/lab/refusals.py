"""What the vendors' APIs answer when an account has run out, or has only asked too fast."""

import time
from typing import NamedTuple

from tests.lab.script import Json, Quota

GOOGLE_RPC = "type.googleapis.com/google.rpc"
NO_QUOTA = "You exceeded your current quota, please check your plan and billing details."


class Refusal(NamedTuple):
    status: int
    body: Json
    headers: dict[str, str] = {}  # noqa: RUF012 - nothing changes it


def unified_headers(values: Json) -> dict[str, str]:
    """Return the headers in which Anthropic tells a subscriber of their limits."""
    return {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in values.items()}


def anthropic(quota: Quota) -> Refusal:
    def error(kind: str, message: str) -> Json:
        return {"type": "error", "error": {"type": kind, "message": message}}

    if quota.kind == "credit":
        words = "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to upgrade."
        return Refusal(400, error("invalid_request_error", words))
    if quota.kind == "minute":
        words = "This request would exceed the rate limit for your organization of 30,000 input tokens per minute."
        return Refusal(429, error("rate_limit_error", words), {"retry-after": "1", "x-should-retry": "false"})
    unified = {
        "status": "rejected",
        "reset": quota.resets,
        "representative-claim": "five_hour",
        "5h-status": "rejected",
        "5h-reset": quota.resets,
        "5h-utilization": "1.0",
        "overage-status": "rejected",
        "overage-disabled-reason": "org_level_disabled",
    }
    words = "This request would exceed your account's rate limit. Please try again later."
    return Refusal(429, error("rate_limit_error", words), unified_headers(unified))


def openai(quota: Quota) -> Refusal:
    if quota.kind == "credit":
        return Refusal(
            429, {"error": {"message": NO_QUOTA, "type": "insufficient_quota", "code": "insufficient_quota"}}
        )
    if quota.kind == "minute":
        words = "Rate limit reached on tokens per min (TPM): Limit 30000, Used 29000. Please try again in 20ms."
        return Refusal(429, {"error": {"message": words, "type": "tokens", "code": "rate_limit_exceeded"}})
    error = {
        "type": "usage_limit_reached",
        "message": "The usage limit has been reached",
        "plan_type": "plus",
        "resets_at": quota.resets,
        "resets_in_seconds": quota.resets - int(time.time()),
    }
    primary = {"used-percent": 100, "window-minutes": 300, "reset-at": quota.resets}
    return Refusal(429, {"error": error}, {f"x-codex-primary-{name}": str(value) for name, value in primary.items()})


def google(quota: Quota) -> Refusal:
    if quota.kind == "window":
        delay = f"{quota.resets - int(time.time())}s"
        words = f"You have exhausted your quota on this model. Your quota will reset after {delay}."
        cause = {"reason": "QUOTA_EXHAUSTED", "domain": "cloudcode-pa.googleapis.com"}
        details = [
            {"@type": f"{GOOGLE_RPC}.ErrorInfo", **cause},
            {"@type": f"{GOOGLE_RPC}.RetryInfo", "retryDelay": delay},
        ]
    else:
        words = NO_QUOTA
        period = "Minute" if quota.kind == "minute" else "Day"
        violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier", "quotaValue": "50"}
        details = [{"@type": f"{GOOGLE_RPC}.QuotaFailure", "violations": [violation]}]
    return Refusal(429, {"error": {"code": 429, "message": words, "status": "RESOURCE_EXHAUSTED", "details": details}})
