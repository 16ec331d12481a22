"""`seagent gc`: frees disk space by deleting what can be made again."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer
from google.protobuf.timestamp_pb2 import Timestamp
from rich.filesize import decimal

from seagent.cli import options
from seagent.console.session import services
from seagent.reports.terminal import print_json, print_table
from seagent.v1.evaluation_pb2 import PruneStoreRequest
from seagent.v1.index_pb2 import PruneIndexRequest
from seagent.v1.snapshot_pb2 import PruneMirrorsRequest


async def gc(
    days: Annotated[
        int,
        typer.Option(
            min=0, max=10_000, metavar="N", help="Keep data that was used in the last N days."
        ),
    ] = 14,
    vectors: Annotated[
        bool, typer.Option("--vectors", help="Also delete all embeddings, even recent ones.")
    ] = False,
    verdicts: Annotated[
        bool,
        typer.Option(
            "--verdicts",
            help="Also delete cached verdicts and mining results that are older than --days.",
        ),
    ] = False,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Delete unused mirrors, index entries and uploads. Runs and your clones are kept."""
    since = Timestamp()
    since.FromDatetime(datetime.now(UTC) - timedelta(days))
    async with services(server, ["snapshot", "index", "evaluation"]) as stubs:
        mirrors = await stubs.snapshot.PruneMirrors(PruneMirrorsRequest(unused_since=since))
        index = await stubs.index.PruneIndex(PruneIndexRequest(unused_since=since, vectors=vectors))
        store = await stubs.evaluation.PruneStore(
            PruneStoreRequest(unused_since=since, verdicts=verdicts)
        )
    freed = {
        "mirrors": mirrors.freed_bytes,
        "index": index.freed_bytes,
        "store": store.freed_bytes,
    }
    if as_json:
        print_json({"freed_bytes": freed})
    else:
        print_table(["FROM", "FREED"], [[part, decimal(size)] for part, size in freed.items()])
