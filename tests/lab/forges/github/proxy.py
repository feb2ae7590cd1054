"""The HTTP proxy through which gh and git reach the stand-in. It passes nothing on to anywhere else."""

import base64
import json
import re
import subprocess
import threading
import traceback
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import urlsplit

from tests.lab.forges import AUTHOR
from tests.lab.forges.github.bare import ENV
from tests.lab.forges.github.state import HOST, LOG_HOST, Answer


class Proxy(ThreadingTCPServer):
    request_queue_size = 64

    def __init__(self, lab):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.lab = lab
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    timeout = 10

    def log_message(self, *_):
        pass

    def serve(self):
        lab = self.server.lab
        self.close_connection = True
        try:
            body = self.read_body()
            if lab.is_offline:
                return
            with lab.lock:
                answer = self.route(lab, body)
            headers, content = answer.encoded()
            self.send_response(answer.status)
            for name, value in ({"Content-Length": len(content), "Connection": "close"} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
        except (ConnectionError, EOFError):
            pass  # A test may kill a client at any moment.
        except Exception:
            lab.violations.append(traceback.format_exc())

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = do_CONNECT = serve

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while line := self.rfile.readline():
            chunk = self.read(int(line, 16) + 2)[:-2]
            if not chunk:
                return body
            body += chunk
        raise EOFError

    def read(self, size):
        if len(data := self.rfile.read(size)) < size:
            raise EOFError
        return data

    def token(self):
        scheme, _, value = self.headers.get("Authorization", "").partition(" ")
        return base64.b64decode(value).decode().partition(":")[2] if scheme == "Basic" else value

    def route(self, lab, body):
        address = urlsplit(self.path)
        if address.hostname == f"api.{HOST}":
            return lab.answer(self.command, address.path, json.loads(body) if body else None, self.token())
        if address.hostname == HOST:
            return self.serve_git(lab, address, body)
        if address.hostname == LOG_HOST:
            if self.token():
                lab.violations.append("The token followed a redirect to the logs' host.")
            return lab.stored_log(self.path)
        lab.strays.append(self.path)
        return Answer(502)

    def serve_git(self, lab, address, body):
        found = re.fullmatch(r"/([^/]+/[^/]+?)(?:\.git)?(/info/refs|/git-(?:upload|receive)-pack)", address.path)
        repo = found and lab.repositories.get(found[1].lower())
        if not repo:
            return Answer(404, b"Repository not found.\n", {"Content-Type": "text/plain"})
        is_push = "git-receive-pack" in found[2] + address.query
        if is_push and self.token() != lab.token:
            return Answer(401, headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
        if is_push and AUTHOR not in repo.writers:
            refusal = f"Permission to {repo.name}.git denied to {AUTHOR}.\n"
            return Answer(403, refusal.encode(), {"Content-Type": "text/plain"})
        request = {
            "GIT_PROJECT_ROOT": str(repo.bare.path.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": f"/{repo.bare.path.name}{found[2]}",
            "REQUEST_METHOD": self.command,
            "QUERY_STRING": address.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(body)),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        output = subprocess.run(["git", "http-backend"], env=ENV | request, input=body, capture_output=True).stdout
        if is_push and self.command == "POST":
            repo.notice_push()
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Answer(int(headers.pop("Status", "200")[:3]), content, headers)
