"""A real S3 server on loopback: SeaweedFS, whose `weed` must be on PATH."""

import json
import subprocess
from contextlib import contextmanager, suppress

from obstore.store import S3Store

from tests.support.commands import until
from tests.support.servers import free_port

BUCKET, KEY, SECRET = "seagent", "test-key", "test-secret-of-the-store"


def account(endpoint):
    """Return the variables with which to reach the server there."""
    return {
        "AWS_ENDPOINT": endpoint,
        "AWS_ALLOW_HTTP": "true",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
    }


@contextmanager
def s3_server(folder):
    """Return the endpoint of a server that has BUCKET, and checks signatures."""
    folder.mkdir()
    user = {"name": "us", "credentials": [{"accessKey": KEY, "secretKey": SECRET}]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user | {"actions": ["Admin"]}]}))
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    command = ["weed", "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", f"-dir={folder}"]
    command += [f"-s3.config={folder}/s3.json", "-master.volumeSizeLimitMB=64", "-volume.max=100"]
    command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.raftHashicorp"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    bucket = S3Store(BUCKET, retry_config={"max_retries": 0}, **account(endpoint))

    def is_writable():
        assert server.poll() is None, (folder / "log").read_text()
        with suppress(Exception):
            return bucket.put("ready", b"the first write makes the bucket")

    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server,
    ):
        try:
            until(is_writable, seconds=120)
            yield endpoint
        finally:
            server.kill()
