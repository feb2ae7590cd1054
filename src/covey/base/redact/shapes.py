"""Secrets that can be told by their own shape."""

from covey.base.redact.rules import Candidate, RuleSet, SecretRule
from covey.base.redact.values import is_default_password, is_stand_in, is_words, looks_random

_VENDOR_TOKENS = (
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}",  # Anthropic, OpenAI, OpenRouter
    r"sk-[A-Za-z0-9]{20,}[\w-]*",  # OpenAI, DeepSeek and many more
    r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",  # Stripe
    r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}",
    r"gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,}(?:\.\w+)*",  # GitLab
    r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}",  # Slack
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",  # AWS
    r"AIza[\w-]{35,}|ya29\.[\w.-]{30,}|GOCSPX-[\w-]{20,}",  # Google
    r"(?:hf|gsk|npm|r8)_[A-Za-z0-9]{30,}",  # Hugging Face, Groq, npm, Replicate
    r"(?:xai|pplx)-[A-Za-z0-9]{40,}|nvapi-[\w-]{40,}",
    r"pypi-AgE[\w-]{40,}",
    r"SG\.[\w-]{20,}\.[\w-]{40,}",  # SendGrid
    r"(?:do[opr]_v1|shp(?:at|ca|pa|ss)|sbp)_[0-9a-f]{32,}",  # DigitalOcean, Shopify, Supabase
    r"dapi[0-9a-f]{32,}",  # Databricks
    r"(?:dckr_pat|lin_api|ntn|glsa|sntry[su])_[\w-]{27,}",  # Docker, Linear, Notion, Grafana, Sentry
    r"hv[sb]\.[\w-]{24,}|tskey-[a-z]+-[\w-]{20,}|ATATT3[\w=-]{40,}",  # Vault, Tailscale, Atlassian
    # Square, Pulumi, Brevo, Postman, Grafana Cloud, Figma, LangSmith, PlanetScale
    r"(?:sq0(?:atp|csp)|pul|xkeysib|PMAK|glc|figd|lsv2_(?:pt|sk)|pscale_(?:pw|tkn))[_-][\w=-]{32,}",
    r"dp\.(?:pt|st|sa|ct)\.[\w.-]{40,}|rubygems_[0-9a-f]{48}|sb_secret_[\w-]{24,}",  # Doppler, RubyGems, Supabase
    r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}",  # Terraform Cloud
    r"(?:bot)?\d+:AA[\w-]{33}",  # Telegram
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    r"eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*(?:\.[\w-]+)*",  # JWT
)

_KEY_MARK = r"[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
# What can lie between two rows of a key: a line break, real or escaped, and the gutter of a listing, diff or grep.
_KEY_GAP = r"""(?:(?:[\s"',>|:#*\x80-\xff-]|\\+[rn]|\b\d{1,6}\b|[\w.-]*[./][\w./-]*:)+)"""
_KEY_ROW = r"[A-Za-z0-9+/=]{40,}"
_KEY_LAST_ROW = r"[A-Za-z0-9+/=]+"
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}"
_KEY_ROWS = rf"{_KEY_ROW}(?:{_KEY_GAP}{_KEY_ROW})*"
_KEY_START = rf"-----BEGIN{_KEY_MARK}(?:{_KEY_GAP}{_KEY_HEADER})*{_KEY_GAP}?"
_KEY_END = rf"(?:{_KEY_GAP}{_KEY_LAST_ROW}){{0,2}}{_KEY_GAP}?-----END{_KEY_MARK}"
_PRIVATE_KEY = "|".join(
    (
        rf"(?:{_KEY_START})?{_KEY_ROWS}{_KEY_END}",
        rf"{_KEY_START}{_KEY_LAST_ROW}{_KEY_END}",
        rf"{_KEY_START}(?:{_KEY_ROWS}{_KEY_GAP})?{_KEY_LAST_ROW}\s*\z",
        rf"{_KEY_START}{_KEY_ROWS}",
        rf"\A{_KEY_LAST_ROW}{_KEY_END}",
    )
)


def _is_no_example(found: Candidate) -> bool:
    return b"-your-" not in found.value and not found.value.endswith(b"-here")


_TOKENS = (
    SecretRule(_PRIVATE_KEY),
    SecretRule(r"covey_[\w-]{43,}", lambda found: not is_words(found.value)),
    # A token may follow an escaped line break or a percent-encoded character with no word boundary between them.
    SecretRule(rf"(?:\b|\\[nrt]|\\[0-7]{{3}}|%[0-9A-F]{{2}})({'|'.join(_VENDOR_TOKENS)})", _is_no_example),
    SecretRule(r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{24,})"),
)


def _is_url_password(found: Candidate) -> bool:
    """Return whether what follows `user:` in a URL is a password, and not an example of one."""
    value = found.value
    if value.isalpha() and value.isupper():
        return False
    return not (is_stand_in(value) or is_default_password(value) or value == found.name)


def _is_password_with_slash(found: Candidate) -> bool:
    """Return whether a URL's password is one.

    In `://host:8080/@name`, what looks like a user and a password is a host, its port and a path.
    """
    port = found.value.partition(b"/")[0]
    return not port.isdigit() and not port.startswith((b"$", b"{", b"%")) and _is_url_password(found)


def _is_long_and_random(found: Candidate) -> bool:
    return looks_random(found.value, 20)


# Credentials that are told by the syntax of a URL or a header. Code and docs are full of harmless ones.
_CREDENTIALS = (
    SecretRule(r"""://(?P<name>[^\s/:"'<>\[]*):([^\s/"'<>]+)@[\w\[]""", _is_url_password),
    SecretRule(r"""://(?P<name>[\w.%+@-]*):([^\s/"'<>@]+/[^\s"'<>@]*)@[\w\[]""", _is_password_with_slash),
    SecretRule(r"://([\w-]{20,})@[\w\[]", _is_long_and_random),
    SecretRule(r"(?i)[?&](?:sig|signature|x-amz-signature|x-goog-signature)=([\w%+/=-]{20,})", _is_long_and_random),
    SecretRule(r"(?i)\bbearer +([\w+/=.~-]{20,})", _is_long_and_random),
)

SHAPES = (*_TOKENS, *_CREDENTIALS)
TOKEN_RULES = RuleSet(_TOKENS)
PROSE_RULES = RuleSet(SHAPES)
