"""Secrets that can be told by the name, the option or the markup before them."""

import re

from covey.base.redact.judges import (
    is_argument_secret,
    is_assigned_secret,
    is_directive_secret,
    is_header_secret,
    is_literal,
    is_option_secret,
    is_paired_secret,
    is_password_like,
    is_punctuated_password,
    is_random,
    is_session_cookie,
)
from covey.base.redact.kinds import NAME_END, TELLING_END, VAGUE_END
from covey.base.redact.rules import RuleSet, SecretRule
from covey.base.redact.shapes import SHAPES

_NAME = rf"(?P<name>[\w.-]*{NAME_END})"
_QUOTE = r"""(?:\\?["'])?"""
_SIGN = r"(?P<sign>: &?\w+[ \t]*=[ \t]*|[ \t]*(?::=|\?=|=>|=|:)[ \t]*)"
# `run` types a single quote as \047.
_QUOTED = r"""b?"((?:[^"\\\n]|\\.)+)"|b?'([^'\n]+)'|\\"([^"\\\n]+)\\"|\\047([^\n]+?)\\047"""
_VALUE = rf"""(?:{_QUOTED}|["']?(?P<bare>[^\s"'`\\=:,;&<>(){{}}\[\]][^\s"'`\\,;&<>(){{}}\[\]]*))"""
_WORD = rf"""(?:{_QUOTED}|(?P<bare>[^\s"'`=:|<(\[{{-]\S*))"""
# What separates two lines of a file, with the gutter of a listing or a diff.
_NEXT_LINE = r"[ \t]*\r?\n(?:[ \t+>|\x80-\xff-]|\d)*"
_BORDER = r"(?:\||\xe2\x94\x82)"
_LINE_END = r"[ \t]*\r?$"

_HEADERS = (
    SecretRule(
        rf"(?i)authorization{_QUOTE}\]?[ \t]*[:=,][ \t]*{_QUOTE}(?:bearer|basic|token|bot|negotiate|ntlm|apikey) +"
        r"([\w+/=.~:|-]{3,})",
        is_header_secret,
    ),
    SecretRule(r"(?i)authorization: *(?:digest|oauth|aws4-hmac-sha256) +(\w+=[^\r\n']+)"),
    SecretRule(rf"(?i)(?:authorization{_QUOTE}: *{_QUOTE}(?:\w+ )?|\bbearer +)([\w+/=.~-]{{16,}})", is_random),
    SecretRule(rf"""(?i)\bcookie{_QUOTE}: *{_QUOTE}([\w.-]+=[^\s"'\\;]+(?:; ?[^\s"'\\;]+)*)""", is_session_cookie),
)

# Programs that take a password after a short option.
_PASSWORD_OPTIONS = {
    r"mysql\w*|mariadb[\w-]*|7z": "-p",
    r"sshpass|(?:docker|podman|helm registry|az|oc|cf) login|cqlsh|mongo(?:sh|dump|restore|export|import)?": "-p ?",
    r"redis-cli|valkey-cli": "-a ",
    r"sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|zip|unzip": "-P ?",
    r"ldap(?:search|add|modify|delete|whoami|passwd)": "-w ?",
}
_PASSWORD_OPTION = "|".join(rf"(?:{name})(?: [^\n|;&]*?)?? {option}" for name, option in _PASSWORD_OPTIONS.items())
_SET_COMMAND = r"(?:set(?: -\w+)+|setenv|setx|ENV|SetEnv|(?:config|configure|secrets?) set)"
_OPTION = rf"""(?:^|[\s"'`(])(?P<name>-[\w.-]*{NAME_END})"""
_COMMANDS = (
    SecretRule(
        r"""\b(?:curl|http|xh) (?:[^\n]*? )??(?:-[uUa]|--(?:proxy-)?user)[ =]?["']?[^\s:"']+:([^\s"']+)""",
        is_literal,
        clue=r" (?:-[uUa]|--(?:proxy-)?user)",
    ),
    SecretRule(r"""(?m)^[ \t>]*(?:-u|--user) ["']?[^\s:"']+:([^\s"']+)""", is_password_like, clue=r"-u |--user "),
    SecretRule(
        rf"""\b(?:{_PASSWORD_OPTION})(?:{_QUOTED}|([^\s"'`]+))""",
        is_literal,
        clue=rf"(?:{'|'.join(_PASSWORD_OPTIONS)}) ",
    ),
    SecretRule(rf"{_OPTION} +{_VALUE}", is_option_secret, clue=f"{_OPTION} "),
    SecretRule(rf"\b{_SET_COMMAND} {_NAME} +{_VALUE}", is_option_secret, clue=rf"{_SET_COMMAND} "),
    SecretRule(rf"\b(?:rabbitmqctl (?:add_user|change_password)|htpasswd -\w*b\w* \S+) \S+ {_WORD}", is_literal),
    SecretRule(
        r"""\b(?:smbclient|rpcclient) [^\n]*?-U ?["']?[^\s%]+%([^\s"']+)""", is_literal, clue="smbclient|rpcclient"
    ),
    SecretRule(r"""-pass(?:in|out|word)? ["']?pass:([^\s"']+)""", is_literal),
    SecretRule(
        rf"\becho (?:-n )?{_WORD} *\| *(?:sudo -S|[^\n|]*--password-stdin)",
        is_literal,
        clue=r"sudo -S|--password-stdin",
    ),
    SecretRule(r"""\becho ["']?\w+:([^\s"']+)["']? *\| *(?:sudo )?chpasswd""", is_literal, clue="chpasswd"),
    SecretRule(rf"(?i)ConvertTo-SecureString (?:-String )?(?:{_QUOTED})", is_literal),
    # SQL
    SecretRule(
        r"(?:IDENTIFIED (?:WITH \w+ )?BY|\bPASSWORD|(?i:(?:with|encrypted|login) password)) '([^'\n]+)'", is_literal
    ),
    SecretRule(r"(?i)\b(?:user|grant) [^\n]*?identified by '([^'\n]+)'", is_literal, clue=r"(?i)identified by '"),
)

_NAME_LABEL = r"(?i:name|key|ParameterKey)"
_VALUE_LABEL = r"(?i:value|ParameterValue)"
_NEXT_FIELD = rf"(?:,? *|,?{_NEXT_LINE}){_QUOTE}(?:android:)?"
_MARKUP = (
    # A name and a value as two fields, as Kubernetes and ECS have them, in YAML, JSON, HCL or XML.
    SecretRule(
        rf"\b{_NAME_LABEL}{_QUOTE} *[:=] *{_QUOTE}{_NAME}{_QUOTE}{_NEXT_FIELD}{_VALUE_LABEL}{_QUOTE}"
        rf""" *[:=] *(?:{_QUOTED}|(?P<bare>[^\s"'|>{{][^\s,}}]*))""",
        is_paired_secret,
        clue=rf"{NAME_END}{_QUOTE}{_NEXT_FIELD}{_VALUE_LABEL}",
    ),
    SecretRule(
        rf"<(?:\w+:)?{_NAME}(?: [^<>\n]*)?>(?:<!\[CDATA\[)?([^<\n]+?)(?:\]\]>)?</",
        is_paired_secret,
        clue=rf"""{NAME_END}(?:>| [\w:]+=["'])""",
    ),
    SecretRule(
        rf"""\b{_NAME_LABEL}=["']{_NAME}["'](?: [^<>\n]*)?>([^<\n]+)</""",
        is_paired_secret,
        clue=rf"""{NAME_END}["'](?:>| \w+=)""",
    ),
    SecretRule(
        rf"<(?:name|key)>{_NAME}</(?:name|key)>(?:{_NEXT_LINE}| *)<(?:value|string)>([^<\n]+)</",
        is_paired_secret,
        clue=r"</(?:name|key)>",
    ),
    # A YAML value on a line of its own.
    SecretRule(
        rf"(?m){_NAME}: [|>][+-]?{_NEXT_LINE}[ \t](\S+){_LINE_END}", is_paired_secret, clue=rf"{NAME_END}: [|>]"
    ),
    # A Terraform variable's default.
    SecretRule(
        rf"""\bvariable "{_NAME}" \{{[^{{}}]*?\bdefault *= *"([^"\n]+)\"""", is_paired_secret, clue='variable "'
    ),
)

_FILES = (
    # .netrc
    SecretRule(
        rf"\b(?:(?:machine \S+|default)(?:\s+(?:login|account|port) \S+)+|machine \S+\.\S+)\s+password[ \t]+{_WORD}",
        is_literal,
        clue=r"\spassword[ \t]",
    ),
    # .pgpass
    SecretRule(
        rf"(?m)^[a-z\d*][\w.*-]*:(?:\d{{4,5}}|\*):[a-zA-Z_*][\w*-]*:[a-zA-Z_*][\w.@*-]*:(\S+){_LINE_END}",
        is_literal,
        clue=r":(?:\d{4,5}|\*):",
    ),
    # HAProxy and Redis Sentinel
    SecretRule(r"\b(?:stats auth \w+:|sentinel auth-pass \S+ )(\S+)", is_literal, clue="stats auth |auth-pass "),
    # ipsec.secrets
    SecretRule(r': (?:PSK|EAP|XAUTH) "([^"\n]+)"', is_literal),
    # Password hashes in /etc/shadow and .htpasswd.
    SecretRule(r"\w:(\$(?:[156y]|2[aby]|apr1)\$[\w./$=]{20,})", clue=r":\$\w+\$"),
    # Connection strings of Go's MySQL driver and of Oracle, which are no URLs.
    SecretRule(r"""\w:([^\s"':]+)@(?:tcp|unix)\(""", is_literal, clue=r"@(?:tcp|unix)\("),
    SecretRule(r"""(?:jdbc:oracle:\w+:|\bsqlplus )\w+/([^\s"'@]+)@""", is_literal),
    # A name and a value with only space between them.
    SecretRule(
        rf"(?m)^[ \t]*(?:\w+ )?{_NAME}[ \t]+{_WORD};?{_LINE_END}",
        is_directive_secret,
        clue=rf"""(?m){NAME_END}[ \t]+(?:["']|\S+{_LINE_END})""",
    ),
)

_AFTER_NAME = rf"""(?:\\?["']\]?)?{_SIGN}"""
_LONG_VALUE = r"[\w+/=.~:|!@#$%^*-]{16,}"
_PASSWORD_END = r"(?i:password|passwd|passphrase|secret)"
_ASSIGNMENTS = (
    SecretRule(
        rf"(?P<name>[\w.-]*{TELLING_END}){_AFTER_NAME}{_VALUE}", is_assigned_secret, clue=TELLING_END + _AFTER_NAME
    ),
    # INI files have two more kinds of quotes.
    SecretRule(
        rf'(?P<name>[\w.-]*{TELLING_END})(?P<sign> *= *)(?:"""([^"\n]+)"""|`([^`\n]+)`)',
        is_assigned_secret,
        clue=r'= *(?:"""|`)',
    ),
    # Code is full of names such as `key`, so these are looked at only when the value is long.
    SecretRule(
        rf"(?P<name>[\w.-]*{VAGUE_END}){_AFTER_NAME}"
        rf"""(?:b?\\?["']({_LONG_VALUE})\\?["']|\\047({_LONG_VALUE})\\047|(?P<bare>{_LONG_VALUE}))""",
        is_assigned_secret,
        clue=rf"{VAGUE_END}{_AFTER_NAME}[^\s(,;]{{16}}",
    ),
    # Where a value fills the rest of its line, punctuation belongs to it.
    SecretRule(
        r"""(?m)^(?:export |[ \t]*- )?(?P<name>[A-Z0-9_]*(?:PASS|PWD|SECRET)[A-Z0-9_]*)=([^\s"'`]\S{5,})\r?$""",
        is_paired_secret,
        clue=r"(?:PASS|PWD|SECRET)\w*=",
    ),
    SecretRule(
        r"""(?m)^[ \t-]*(?P<name>[\w.-]*(?i:password|passwd|secret))(?:: +| *= *)"""
        r"""([^\s"'`]*[(),;&<>{}\[\]\\][^\s"'`]*)\r?$""",
        is_punctuated_password,
        clue=r"(?i:password|passwd|secret)(?:: | *=)",
    ),
    # The default of a variable in a shell, in Compose or in Spring.
    SecretRule(rf"\$\{{{_NAME}:[-=]?([^\s{{}}?+]+)\}}", is_paired_secret, clue=r"\$\{[\w.-]+:"),
    # `define("DB_PASSWORD", "…")`, `getenv("API_KEY", "…")` and `setPassword("…")`.
    SecretRule(
        rf"""\( *["']{_NAME}["'], *(?:{_QUOTED}) *\)""", is_argument_secret, clue=rf"""{NAME_END}["'], *b?["']"""
    ),
    SecretRule(rf"""\.{_NAME}\((?:{_QUOTED})\)""", is_argument_secret, clue=rf"""{NAME_END}\(b?["']"""),
    # A name and a value among other words, as in `#define WIFI_PASSWORD "…"` and `nmcli … password … ifname wlan0`.
    SecretRule(
        rf"""(?P<name>[\w.-]*{_PASSWORD_END})[ \t]+(?:\d )?(?:{_QUOTED}|(?P<bare>[\w!@#%^*+~-]+)(?:\s|$))""",
        is_argument_secret,
        clue=rf"{_PASSWORD_END}[ \t]",
    ),
    SecretRule(
        rf"#define[ \t]+(?P<name>\w*(?:_PASS|TOKEN|API_KEY))[ \t]+(?:{_QUOTED})", is_argument_secret, clue="#define"
    ),
    # A row of a table.
    SecretRule(rf"{_BORDER} +{_NAME} +{_BORDER} +(?P<bare>\S+) ", is_argument_secret, clue=rf"{NAME_END} +{_BORDER} "),
    # A sentence in a log.
    SecretRule(
        rf"(?i:\b(?P<name>password|token|api key|secret) (?:(?:for|of|is|was) [^\n:]{{1,60}}:|is:?)) +{_WORD}",
        is_argument_secret,
        clue=r"(?i:password|token|api key|secret) (?i:for|of|is|was)[ :]",
    ),
)

OUTPUT_RULES = RuleSet(SHAPES, (*_HEADERS, *_COMMANDS, *_MARKUP, *_FILES, *_ASSIGNMENTS))

begins_with_value = re.compile(rf"""[\s"<]*+(?:{_VALUE_LABEL}|string|login|password)\b""".encode()).match
"""Matches text whose first line may hold a value that is named on the line above."""
