"""A loopback stand-in for GitHub: the REST API's issues, git over HTTP, and signed deliveries."""

import base64
import hmac
import itertools
import json
import os
import re
import subprocess
import urllib.error
import urllib.request
import uuid
from urllib.parse import parse_qs, urlsplit

from tests.support.servers import Server

TOKEN, SECRET = "ghp_s3cretT0ken", "webhook secret"
PERSON = {"login": "mona", "id": 1, "type": "User"}
_ROUTE = re.compile(r"/api/v3/repos/([^/]+/[^/]+)(?:/issues/(\d+)(/comments)?)?")


def error(status, message, **headers):
    return status, {"message": message}, {k.replace("_", "-"): v for k, v in headers.items()}


class GitHub(Server):
    """Hosts the repositories under a folder, all private. `troubles` are answers that come first:
    (method, response), where a response of None does the work and then loses the reply."""

    def __init__(self, remotes, host="127.0.0.1"):
        super().__init__(self._respond, host)
        self.api_url = f"{self.url}/api/v3"
        self.issues, self.comments, self.troubles, self.requests = {}, {}, [], []
        self.edits = {}  # by issue, as the GraphQL API gives them
        self._remotes, self._ids = remotes, itertools.count(1000)

    def open_issue(self, title, body="", repo="owner/name", **more):
        number = len(self.issues) + 1
        issue = {"id": next(self._ids), "number": number, "title": title, "body": body}
        self.issues[number] = issue | {"state": "open", "locked": False, "user": PERSON} | more
        self.comments[number] = []
        return "issues", self._payload("opened", number, repo)

    def comment(self, number, body, user=PERSON, repo="owner/name"):
        self.comments[number].append(made := {"id": next(self._ids), "body": body, "user": user})
        return "issue_comment", self._payload("created", number, repo) | {"comment": made}

    def push(self, branch, repo="owner/name"):
        pushed = {"ref": f"refs/heads/{branch}", "after": f"{next(self._ids):040}"}
        return "push", pushed | {"repository": self._repository(repo)}

    def answers(self, number):
        return [c["body"] for c in self.comments[number] if c["user"]["login"] == "token-owner"]

    def _payload(self, action, number, repo):
        issue = dict(self.issues[number])
        return {"action": action, "issue": issue, "repository": self._repository(repo)}

    def _repository(self, name):
        return {"full_name": name, "default_branch": "main", "clone_url": f"{self.url}/{name}"}

    def _respond(self, method, target, headers, body):
        url = urlsplit(target)
        if not url.path.startswith("/api/"):
            return self._git(method, url, headers, body)
        self.requests.append((method, target))
        if self.troubles and self.troubles[0][0] == method:
            if response := self.troubles.pop(0)[1]:
                return response
            self._api(method, url, headers, body)
            return error(502, "Server Error")
        return self._api(method, url, headers, body)

    def _api(self, method, url, headers, body):
        if headers["Authorization"] not in (None, f"token {TOKEN}", f"Bearer {TOKEN}"):
            return error(401, "Bad credentials")
        if url.path == "/api/graphql":
            edits = self.edits.get(json.loads(body)["variables"]["number"])
            return (200, {"data": {"repository": {"issue": edits}}}) if edits else error(404, "No")
        route = _ROUTE.fullmatch(url.path)
        if not (route and headers["Authorization"] and (self._remotes / route[1]).is_dir()):
            return error(404, "Not Found")
        if not route[2]:
            return 200, self._repository(route[1])
        if (number := int(route[2])) not in self.issues:
            return error(404, "Not Found")
        if not route[3]:
            return 200, self.issues[number]
        if method == "GET":
            return self._page(url, self.comments[number])
        if len(text := json.loads(body)["body"]) > 65_536:
            return error(422, "Validation Failed")
        return 201, self.comment(number, text, PERSON | {"login": "token-owner"})[1]["comment"]

    def _page(self, url, items):
        query = {name: int(values[0]) for name, values in parse_qs(url.query).items()}
        size, page = min(query.get("per_page", 30), 100), query.get("page", 1)
        link = f'<{self.url}{url.path}?per_page={size}&page={page + 1}>; rel="next"'
        more = {"Link": link} if len(items) > page * size else {}
        return 200, items[(page - 1) * size : page * size], more

    def _git(self, method, url, headers, body):
        login = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        if headers["Authorization"] != f"Basic {login}":
            return 401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'}
        cgi = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self._remotes),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": method,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        said = subprocess.run(["git", "http-backend"], input=body, env=cgi, capture_output=True)
        head, _, content = said.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(fields.pop("Status", "200")[:3]), content, fields


def deliver(address, event, secret=SECRET, body=None):
    """Send a webhook, and return the status and text of the answer."""
    kind, payload = event
    body = body or json.dumps(payload).encode()
    headers = {"X-GitHub-Event": kind, "X-GitHub-Delivery": str(uuid.uuid4())}
    if secret:
        digest = hmac.new(secret.encode(), body, "sha256").hexdigest()
        headers["X-Hub-Signature-256"] = f"sha256={digest}"
    request = urllib.request.Request(f"http://{address}/webhook", body, headers)
    try:
        with urllib.request.urlopen(request, timeout=60) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read().decode()
