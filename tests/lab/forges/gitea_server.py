"""The process of a real Gitea, on SQLite and the loopback interface, with all that it does not need turned off."""

import getpass
import os
import shlex
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import psutil

from tests.lab.host import end
from tests.lab.waiting import eventually

_FETCHED = Path(__file__).parents[3] / ".tools/gitea/bin/gitea"
PROGRAM = shutil.which(str(_FETCHED)) or shutil.which("gitea")
SETTINGS = """RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
; One round of hashing, since the lab sends a password with each request.
PASSWORD_HASH_ALGO = pbkdf2$1$16
[queue]
TYPE = channel
; A push then returns once it has had its effects. With the other queues, this would deadlock.
[queue.push_update]
TYPE = immediate
[git.config]
core.hooksPath = {folder}/hooks
core.fsync = none
receive.autogc = false
maintenance.auto = false
[indexer]
ISSUE_INDEXER_TYPE = db
[oauth2]
ENABLED = false
[packages]
ENABLED = false
[mirror]
ENABLED = false
[cron.update_checker]
ENABLED = false
[cron]
ENABLED = false
[i18n]
LANGS = en-US
NAMES = English
[log]
LEVEL = Warn
logger.router.MODE =
"""
# Most of a push's time goes into starting Gitea for each hook. For its own pushes the hooks do nothing, and all that
# the `update` hook does is to guard refs/pull.
HOOK = """#!/bin/sh
[ "$GITEA_INTERNAL_PUSH" = true ] || exec {command}
"""
# Gitea looks for conflicts some time after a push, and keeps no record of the commits that it last tried. This does.
RECORD_OF_CHECKS = """
CREATE VIEW lab_tips AS
    SELECT pull.id, head.commit_id AS head, base.commit_id AS base FROM pull_request pull
    JOIN branch head ON head.repo_id = pull.head_repo_id AND head.name = pull.head_branch AND NOT head.is_deleted
    JOIN branch base ON base.repo_id = pull.base_repo_id AND base.name = pull.base_branch AND NOT base.is_deleted;
CREATE TABLE lab_checked (id INTEGER PRIMARY KEY, head, base);
CREATE TRIGGER lab_opened AFTER INSERT ON pull_request
    BEGIN REPLACE INTO lab_checked SELECT * FROM lab_tips WHERE id = NEW.id; END;
CREATE TRIGGER lab_rechecked AFTER UPDATE OF status ON pull_request
    BEGIN REPLACE INTO lab_checked SELECT * FROM lab_tips WHERE id = NEW.id; END;
"""
# The status 1 is "checking".
UNCHECKED = """
SELECT 1 FROM pull_request pull JOIN issue ON issue.id = pull.issue_id JOIN lab_tips tips ON tips.id = pull.id
WHERE ? IN (pull.base_repo_id, pull.head_repo_id) AND NOT issue.is_closed
AND (pull.status = 1 OR (tips.id, tips.head, tips.base) NOT IN (SELECT * FROM lab_checked))
"""
PORT_TRIES = 5


class GiteaServer:
    """A Gitea with its files in `folder`. `settings` is added to its app.ini."""

    def __init__(self, folder, settings=""):
        assert PROGRAM, "These tests need Gitea; run scripts/setup."
        self.folder, self._settings = folder, settings
        self._config, self._log = folder / "app.ini", folder / "gitea.log"
        self._process = None

    def start(self):
        (self.folder / "hooks").mkdir(parents=True)
        for name in ("pre-receive", "post-receive"):
            hook = self.folder / "hooks" / name
            hook.write_text(HOOK.format(command=shlex.join([PROGRAM, "hook", f"--config={self._config}", name])))
            hook.chmod(0o755)
        # Another test may take the port before Gitea listens on it.
        assert any(self._listen() for _ in range(PORT_TRIES)), self._log.read_text()
        with self._database() as database:
            database.executescript(RECORD_OF_CHECKS)

    def _listen(self):
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self._config.write_text(SETTINGS.format(user=getpass.getuser(), folder=self.folder, port=port) + self._settings)
        env = {"HOME": str(self.folder), "USER": getpass.getuser(), "PATH": os.environ["PATH"], "GOGC": "400"}
        with self._log.open("w") as log:
            command = [PROGRAM, "web", "--config", self._config]
            self._process = subprocess.Popen(
                command, cwd=self.folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        eventually(lambda: self._process.poll() is not None or self._is_listening(), seconds=90)
        return self._process.poll() is None

    def _is_listening(self):
        with suppress(psutil.Error):
            return any(one.status == psutil.CONN_LISTEN for one in psutil.Process(self._process.pid).net_connections())
        return False

    def has_caught_up(self, repository_id):
        """Whether the open pull requests from and to a repository have been checked as their branches now are."""
        with self._database() as database:
            return not database.execute(UNCHECKED, [repository_id]).fetchall()

    def _database(self):
        return closing(sqlite3.connect(self.folder / "gitea.db", timeout=20))

    def stop(self):
        if self._process and self._process.poll() is None:
            children = set(psutil.Process(self._process.pid).children(recursive=True))
            self._process.kill()
            self._process.wait()
            end(children, grace=0)
