"""The `doctor` program. Arguments: the settings folder, the state folder, and the command's own."""

import json
import sys
from dataclasses import asdict

from covey.base.errors import UsageError
from covey.home import Home
from covey.server import models
from covey.server.doctor import host
from covey.server.doctor.findings import Finding, report
from covey.server.hostless_failure import fail


def examine(home: Home) -> list[Finding]:
    try:
        models.defer_building()
        from covey.server.doctor import surroundings
    except (ImportError, OSError) as error:
        broken = Finding("problem", "installation", f"A part of Covey does not load: {error}.", "Install Covey again.")
        return [broken, *host.examine(home, None)]
    settings, about_settings = surroundings.read_settings(home)
    return [
        *surroundings.installation(),
        *about_settings,
        *host.examine(home, settings.port),
        *surroundings.shell(settings),
        *surroundings.programs(home),
    ]


def main(settings: str, state: str, *argv: str) -> int:
    if extra := [word for word in argv if word not in ("doctor", "--json", "--")]:
        return fail(argv, UsageError(f"`doctor` did not expect {extra[0][:40]!r}."))
    findings = examine(Home(settings, state))
    healthy = all(finding.level != "problem" for finding in findings)
    as_json = json.dumps({"healthy": healthy, "findings": list(map(asdict, findings))})
    sys.stdout.buffer.write(f"{as_json if '--json' in argv else report(findings)}\n".encode(errors="replace"))
    return 0 if healthy else 1


sys.exit(main(*sys.argv[1:]))
