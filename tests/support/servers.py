"""Loopback stand-ins for hosted services."""

import itertools
import json
import re
import socket
import threading
import zlib
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import apis

_CALLS = itertools.count()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """Answers with `respond(method, path, headers, body)`: a status, a body and perhaps headers."""

    def __init__(self, respond, host="127.0.0.1"):
        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                sent = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
                if len(sent) < length:  # the caller was cut off
                    return
                status, body, *more = respond(self.command, self.path, self.headers, sent)
                headers = dict(*more)
                if isinstance(body, Iterator):  # of events; closing the connection ends it
                    headers["Content-Type"] = "text/event-stream"
                else:
                    if not isinstance(body, bytes):
                        body = json.dumps(body).encode()
                        headers["Content-Type"] = "application/json"
                    body, headers["Content-Length"] = [body], len(body)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, str(value))
                with suppress(ConnectionError):  # the caller may have been killed
                    self.end_headers()
                    for piece in body if self.command != "HEAD" else ():
                        self.wfile.write(piece)

            do_GET = do_HEAD = do_POST = answer

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((host, 0), Handler)
        self._server.socket.listen(128)  # in place of 5
        self.url = f"http://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


def failure(status, message, code=None):
    return status, {"error": {"message": message, "code": code}}, {"retry-after-ms": 1}


def call(tool, raw=None, **arguments):
    function = {"name": tool, "arguments": raw or json.dumps(arguments)}
    made = {"id": f"call_{next(_CALLS)}", "type": "function", "function": function}
    return {"content": None, "tool_calls": [made]}


class ScriptedModel(Server):
    """A server of all three APIs. It proves plumbing, never a resolve rate.

    `script` is a list of replies, or a function from the messages to one. A reply is text, a
    message such as a `call`, or a `failure`. Embeddings are bags of words, with `synonyms`
    standing in for meaning. Scripts see and give messages in the form of Chat Completions.
    """

    def __init__(self, host="127.0.0.1"):
        super().__init__(self._respond, host)
        self.base_url = f"{self.url}/v1"
        self.script = []
        self.key = None
        self.synonyms = {}
        self.requests = []
        self.embedded = []
        self.counted = []  # the input tokens of each scripted reply
        self.probes = []  # the checks before a run that the script did not see
        self.apis = {path: api() for path, api in apis.BY_PATH.items()}

    def prompt(self, number):
        return "\n".join(each["content"] for each in self.requests[number]["messages"])

    def _respond(self, method, path, headers, body):
        if self.key and self.key not in (
            headers["X-Api-Key"],
            headers.get("Authorization", "")[7:],
        ):
            return failure(401, f"Incorrect API key provided: {headers['Authorization']}")
        if path == "/v1/models":
            return 200, {"object": "list", "data": [{"id": "scripted", "object": "model"}]}
        request = json.loads(body)
        if not request["model"].startswith(
            ("scripted", "gpt-", "claude-", "gemini-", "anthropic/")
        ):
            return failure(404, "The model does not exist", "model_not_found")
        if path == "/v1/embeddings":
            self.embedded += request["input"]
            data = [
                {"index": n, "embedding": self._vector(t)} for n, t in enumerate(request["input"])
            ]
            return 200, {"object": "list", "data": data}
        api = self.apis[path.removesuffix("?beta=true")]
        if problem := api.problem_with(request):
            return failure(400, problem)
        messages = api.messages(request)
        is_scripted = (
            self.script
            and path == "/v1/chat/completions"
            and request["model"].startswith("scripted")
        )
        if messages[-1]["content"] == "Say OK." and not is_scripted:
            self.probes.append(request)
            reply = "OK"
        else:
            self.requests.append(request)
            reply = self.script(messages) if callable(self.script) else self.script.pop(0)
        if isinstance(reply, tuple):
            return reply
        answer = api.answer(request, {"content": reply} if isinstance(reply, str) else dict(reply))
        if request not in self.probes:
            usage = answer["usage"].items()
            self.counted.append(
                sum(n for k, n in usage if k.endswith(("input_tokens", "prompt_tokens")))
            )
        return 200, apis.stream(api.events(answer)) if request.get("stream") else answer

    def _vector(self, text):
        vector = [0.001] * 128
        for word in re.findall("[a-z]+", text.lower()):
            vector[zlib.crc32(self.synonyms.get(word, word).encode()) % 128] += 1
        return vector


def edit(path, search, replace):
    body = "".join(f"{line}\n" for line in (*search.splitlines(), "=======", *replace.splitlines()))
    return f"{path}\n<<<<<<< SEARCH\n{body}>>>>>>> REPLACE\n"


def edits_from_patch(patch):
    """Word a patch as a model would, one edit for each hunk."""
    reply = "This is the cause, and here is the fix.\n\n"
    for path, hunks in re.findall(r"^\+\+\+ b/(\S+)\n((?:[-+ @\\].*\n)*)", patch, re.MULTILINE):
        for hunk in re.split(r"^@@.*\n", hunks, flags=re.MULTILINE)[1:]:
            lines = hunk.splitlines(keepends=True)
            old, new = ("".join(x[1:] for x in lines if x[0] in kept) for kept in (" -", " +"))
            reply += edit(path, old, new)
    return reply


def oracle(rows):
    """Return a script that answers each issue with its gold patch."""

    def reply(messages):
        shown = messages[1]["content"]
        (row,) = [r for r in rows if r["problem_statement"].strip().splitlines()[0] in shown]
        return edits_from_patch(row["patch"])

    return reply
