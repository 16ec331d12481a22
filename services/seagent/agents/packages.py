"""Fetches a package with this machine's own registry settings. None of its code is run."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2

from seagent.core import archives
from seagent.core.errors import InvalidInputError, NotFoundError, NotReadyError, UnavailableError
from seagent.core.limits import require_uploadable
from seagent.core.sanitize import without_secrets

_NPM = re.compile(r"((?:(@\w[\w.-]*)/)?\w[\w.-]*)@(\d[\w.+-]*)", re.ASCII)
_PYPI = re.compile(r"\w[\w.-]*(\[[\w,-]+\])?==\d[\w.+!]*", re.ASCII)


def fetch_pypi(package: str, folder: Path) -> None:
    if not _PYPI.fullmatch(package):
        raise InvalidInputError(f"files.pypi must be NAME==VERSION, not {package[:100]!r}")
    command = [sys.executable, "-P", "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
    options = ["--no-input", "--no-warn-conflicts", "--target", str(folder)]
    done = subprocess.run([*command, *options, package], capture_output=True, text=True)
    if done.returncode:
        said = without_secrets("\n".join(done.stderr.splitlines()[-3:]))
        raise NotReadyError(f"pip cannot fetch {package}: {said[-600:]}")
    # These name this machine's Python, and would give the same package another digest elsewhere.
    shutil.rmtree(folder / "bin", ignore_errors=True)
    for record in folder.glob("*.dist-info/RECORD"):
        record.write_text("")


def fetch_npm(package: str, folder: Path) -> None:
    if not (named := _NPM.fullmatch(package)):
        raise InvalidInputError(f"files.npm must be NAME@VERSION, not {package[:100]!r}")
    (name, scope, version), settings = named.groups(), _npm_settings()
    registry = settings.get(f"{scope}:registry") or settings.get("registry") or _npms_default()
    where = f"{without_secrets(registry)} for {package}"
    try:
        with httpx2.Client(follow_redirects=True, timeout=60) as client:
            url = f"{registry.rstrip('/')}/{name.replace('/', '%2f')}"
            brief = {"accept": "application/vnd.npm.install-v1+json, application/json"}
            listed = client.get(url, headers=_login(url, settings) | brief).raise_for_status()
            release = listed.json()["versions"][version]["dist"]
            with client.stream(
                "GET", url := release["tarball"], headers=_login(url, settings)
            ) as got:
                _unpack(got.raise_for_status(), release.get("integrity") or "", folder)
    except httpx2.HTTPStatusError as error:
        kind = UnavailableError if error.response.is_server_error else NotFoundError
        raise kind(f"asking {where} gave HTTP {error.response.status_code}") from None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise UnavailableError(
            f"cannot ask {where} ({type(error).__name__}). Check NPM_CONFIG_REGISTRY or ~/.npmrc."
        ) from None
    except (LookupError, TypeError, ValueError):
        raise NotFoundError(f"asking {where} found no such version") from None


def _unpack(download: httpx2.Response, integrity: str, folder: Path) -> None:
    digest = hashlib.sha512()
    with tempfile.TemporaryFile(dir=folder.parent) as file:
        for piece in download.iter_bytes():
            digest.update(piece)
            file.write(piece)
            require_uploadable("the agent's package", file.tell())
        if "sha512-" in integrity and base64.b64encode(digest.digest()).decode() not in integrity:
            raise UnavailableError("the agent's package arrived damaged")
        file.seek(0)
        archives.unpack(file, folder, "the agent", skipped_parts=1)


def _npm_settings() -> dict[str, str]:
    """Return what npm would read: the user's .npmrc, and over that the NPM_CONFIG_ variables."""
    prefix = "npm_config_"
    variables = {
        name[len(prefix) :].lower(): value
        for name, value in os.environ.items()
        if name.lower().startswith(prefix) and value
    }
    file = Path(variables.get("userconfig", "~/.npmrc")).expanduser()
    text = file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    lines = re.findall(r"^\s*([^#;=\s]+)\s*=[ \t]*(.*)", os.path.expandvars(text), re.MULTILINE)
    written = {name: value.strip().strip("\"'") for name, value in lines}
    return written | variables


def _npms_default() -> str:
    if not (npm := shutil.which("npm")):
        raise NotReadyError(
            "no npm registry is known. Install npm, or set NPM_CONFIG_REGISTRY; "
            "in the chart, that is agents.npmRegistry."
        )
    asking = [npm, "config", "get", "registry"]
    return subprocess.run(asking, capture_output=True, text=True).stdout.strip()


def _login(url: str, settings: dict[str, str]) -> dict[str, str]:
    """A login goes only to addresses under the one that it was written for."""
    for name, secret in settings.items():
        place, _, kind = name.rpartition(":")
        scheme = {"_authToken": "Bearer", "_auth": "Basic"}.get(kind)
        if scheme and place and url.partition(":")[2].startswith(place.rstrip("/") + "/"):
            return {"authorization": f"{scheme} {secret}"}
    return {}
