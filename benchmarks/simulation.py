"""The real controller, Evaluation and store, in front of an Execution that only pretends.

Nothing is tested: every log is made up, though the real verifier judges it. Only the figures
about seagent's own work mean anything.
"""

import asyncio
import json
import os
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import pyarrow.parquet

from seagent.core.logs import configure_logging
from seagent.core.messages import content_hash
from seagent.core.settings import Settings
from seagent.rpc.channels import SERVICES
from seagent.rpc.serving import Context, Service, serving
from seagent.v1 import execution_pb2 as pb
from seagent.v1 import execution_pb2_grpc as rpc
from tests.support.commands import served

LABEL = "simulated"
PARSER = "parse_log_django"  # it reads a test of any name
LOG_BYTES = 32_000  # at least, like a real one


class SimulatedExecution(rpc.ExecutionServiceServicer, Service):
    name = "seagent.v1.ExecutionService"

    def __init__(self, dataset: Path, seconds: dict[str, float]) -> None:
        rows = pyarrow.parquet.read_table(dataset).to_pylist()
        self._logs = {row["instance_id"]: passing_log(row) for row in rows}
        self.running: Counter[str] = Counter()  # by EvaluationRun
        self.most = self.started = 0
        self._seconds = seconds  # that an instance of each EvaluationRun takes

    async def CheckSandbox(self, request: pb.CheckSandboxRequest, context: Context):
        return pb.CheckSandboxResponse(
            sandbox=pb.SANDBOX_KUBERNETES, engine=LABEL, limits=request.limits
        )

    async def InspectImage(self, request: pb.InspectImageRequest, context: Context):
        return pb.InspectImageResponse(digest=content_hash(request.image))

    async def StartSandbox(self, requests: AsyncIterator, context: Context):
        spec = [request async for request in requests][0].spec  # noqa: RUF015
        self.running[spec.owner.name] += 1
        self.started += 1
        self.most = max(self.most, self.running.total())
        return pb.StartSandboxResponse()

    async def WaitSandbox(self, request: pb.WaitSandboxRequest, context: Context):
        run = request.spec.owner.name
        await asyncio.sleep(self._seconds[run])
        self.running[run] -= 1
        log = self._logs[request.spec.key.instance_id.rpartition("-")[0]]
        yield pb.WaitSandboxResponse(file=pb.FilePiece(name="log", data=log))
        digest = content_hash(request.spec.environment.image)
        report = pb.ExitReport(cause=pb.EXIT_CAUSE_EXITED, image_digest=digest)
        yield pb.WaitSandboxResponse(report=report)

    async def ReleaseExecutions(self, request: pb.ReleaseExecutionsRequest, context: Context):
        return pb.ReleaseExecutionsResponse()


@asynccontextmanager
async def controller(execution: SimulatedExecution, namespace: str, home: Path, **more: str):
    """Return the process of a controller that watches the namespace."""
    configure_logging("warning")
    async with serving(Settings(), [execution], ["127.0.0.1:0"]) as port:
        environment = {f"SEAGENT_{name.upper()}_ADDRESS": f"127.0.0.1:{port}" for name in SERVICES}
        environment |= {"SEAGENT_HOME": str(home), "SEAGENT_NAMESPACE": namespace} | more
        with served("controller", "evaluation", env=os.environ | environment) as process:
            yield process


def repeated(dataset: Path, size: int, file: Path) -> Path:
    """Write a dataset of that size: the real rows over and over, under new ids."""
    rows = pyarrow.parquet.read_table(dataset).to_pylist()
    with file.open("w") as lines:
        for number in range(size):
            row = rows[number % len(rows)]
            changed = {"instance_id": f"{row['instance_id']}-{number}", "log_parser": PARSER}
            print(json.dumps(row | changed), file=lines)
    return file


def passing_log(row: dict) -> bytes:
    lists = [row[name] for name in ("FAIL_TO_PASS", "PASS_TO_PASS")]
    tests = [t for each in lists for t in (json.loads(each) if isinstance(each, str) else each)]
    results = "".join(f"{test} ... ok\n" for test in tests)
    line = "simulated: no test was run\n"
    padding = line * ((LOG_BYTES - len(results)) // len(line))
    return f"{padding}>>>>> Start Test Output\n{results}>>>>> End Test Output\n".encode()
