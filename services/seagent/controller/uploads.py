"""Uploads the inputs of an EvaluationRun, since Evaluation knows nothing of Kubernetes."""

import asyncio
import base64
import re
import tempfile
from pathlib import Path

from seagent.agents.definitions import read_agent
from seagent.agents.uploads import uploaded_agent
from seagent.cluster import Cluster, Object
from seagent.core.errors import InvalidInputError, NotFoundError, NotReadyError
from seagent.core.limits import require_uploadable
from seagent.core.sanitize import without_secrets
from seagent.core.settings import Settings
from seagent.formats import downloads
from seagent.qa import preparing, suites
from seagent.qa.recorded import RecordedAnswers
from seagent.qa.uploads import upload_cases
from seagent.rpc.channels import Stubs
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.agents_pb2 import Agent

_CONFIG_MAP = re.compile(r"configmap://([a-z0-9][a-z0-9.-]*)/([\w.-]+)")


class Uploads:
    def __init__(self, settings: Settings, cluster: Cluster, stubs: Stubs) -> None:
        self._allowed_hosts = settings.allowed_hosts
        self._store = Store(settings)
        self._cluster = cluster
        self._stubs = stubs

    async def replace_uris(self, run: pb.RunSpec, spec: Object) -> None:
        stub = self._stubs.evaluation
        if "questions" in spec:
            run.dataset.CopyFrom(pb.DatasetSource(uri=await self._cases(spec)))
        if _CONFIG_MAP.fullmatch(run.solver.agent.name):
            run.solver.agent.CopyFrom(await self._agent(run.solver.agent.name))
        if (data := await self._config_map(run.dataset.uri)) is not None:
            dataset = pb.UploadDatasetRequest(
                file_name=run.dataset.uri, data=data, family=run.dataset.family
            )
            run.dataset.uri = (await stub.UploadDataset(iter([dataset]))).name
        if (data := await self._config_map(run.predictions.uri)) is not None:
            predictions = pb.UploadPredictionsRequest(file_name=run.predictions.uri, data=data)
            run.predictions.uri = (await stub.UploadPredictions(iter([predictions]))).name

    async def _agent(self, uri: str) -> Agent:
        """The ConfigMap stands for the folder that holds the agent's file."""
        key, contents = await self._entries(uri)
        with tempfile.TemporaryDirectory() as scratch:
            for name, data in contents.items():
                Path(scratch, name).write_bytes(data)
                Path(scratch, name).chmod(0o755)
            if read_agent(Path(scratch, key), uri)[1] not in (None, Path(scratch)):
                raise InvalidInputError(f"{uri}: files must be a package, or . for the ConfigMap")
            return await uploaded_agent(self._stubs.execution, Path(scratch, key), uri)

    async def _cases(self, spec: Object) -> str:
        """A suite is only ever read as YAML or JSON here, never run as Python."""
        asked, name, answers = spec["questions"], without_secrets(spec["dataset"]["uri"]), None
        with tempfile.TemporaryDirectory() as folder:
            if name.lower() == "bundled":
                suite = await asyncio.to_thread(suites.load, [name])
            else:
                file = Path(folder, "suite.json" if name.lower().endswith(".json") else "suite")
                await self._save(spec["dataset"]["uri"], file)
                suite = await asyncio.to_thread(suites.unique, suites.read(file, name))
            if uri := asked.get("answers"):
                await self._save(uri, file := Path(folder, "answers"))
                arguments = file, without_secrets(uri), asked["repeat"]
                answers = await asyncio.to_thread(RecordedAnswers, *arguments)
        labels, context = asked.get("labels", ()), asked.get("context", "")
        cases = await preparing.prepare(self._stubs, name, suite, labels, context, answers)
        return await upload_cases(self._stubs.evaluation, cases)

    async def _save(self, uri: str, file: Path) -> None:
        if (data := await self._config_map(uri)) is not None:
            file.write_bytes(data)
            return
        self._store.require_outside("questions", uri)
        if not downloads.is_url(uri):
            raise InvalidInputError(
                f"for questions, {uri[:200]} is not bundled, a URL or a ConfigMap"
            )
        with file.open("wb") as saved:
            async for piece in downloads.download(uri, self._allowed_hosts):
                saved.write(piece)
                require_uploadable(without_secrets(uri), saved.tell())

    async def _config_map(self, uri: str) -> bytes | None:
        if not _CONFIG_MAP.fullmatch(uri):
            return None
        key, contents = await self._entries(uri)
        return contents[key]

    async def _entries(self, uri: str) -> tuple[str, dict[str, bytes]]:
        """Return the key that the uri names, and all that its ConfigMap holds."""
        name, key = uri.split("/")[2:]
        try:
            found = await self._cluster.call("GET", f"configmaps/{name}")
        except NotFoundError:  # it may be next in the file that is being applied
            raise NotReadyError(
                f"there is no ConfigMap {name} in {self._cluster.namespace}"
            ) from None
        text, binary = found.get("data", {}), found.get("binaryData", {})
        if key not in text | binary:
            raise NotFoundError(
                f"the ConfigMap {name} has no key {key}, only {', '.join(text | binary)}"
            )
        contents = {name: base64.b64decode(data) for name, data in binary.items()}
        return key, contents | {name: data.encode() for name, data in text.items()}
