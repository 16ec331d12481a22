"""A loopback stand-in for a hosted image registry, serving one image of a Docker engine."""

import hashlib
import io
import json
import tarfile

from tests.support.servers import Server

MANIFEST = "application/vnd.docker.distribution.manifest.v2+json"


def digest_of(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


class Registry(Server):
    """Serves a twin of `image` as `self.image`. The engine has its layers, but not the twin."""

    def __init__(self, engine, image):
        super().__init__(self._respond)
        details = engine.api.inspect_image(image)
        layers = details["RootFS"]["Layers"]
        config = {
            "architecture": details["Architecture"],
            "os": "linux",
            "config": {"Env": details["Config"]["Env"], "Labels": {"twin": self.url}},
            "rootfs": {"type": "layers", "diff_ids": layers},
        }
        with tarfile.open(fileobj=io.BytesIO(b"".join(engine.api.get_image(image)))) as saved:
            (listed,) = json.load(saved.extractfile("manifest.json"))
            blobs = [
                json.dumps(config).encode(),
                *(saved.extractfile(n).read() for n in listed["Layers"]),
            ]
        self._blobs = {digest_of(blob): blob for blob in blobs}
        config_entry, *layer_entries = (
            {
                "mediaType": "application/vnd.docker.image.rootfs.diff.tar.gzip",
                "size": len(blob),
                "digest": digest,
            }
            for digest, blob in self._blobs.items()
        )
        config_entry["mediaType"] = "application/vnd.docker.container.image.v1+json"
        manifest = {"schemaVersion": 2, "mediaType": MANIFEST, "config": config_entry}
        self._manifest = json.dumps(manifest | {"layers": layer_entries}).encode()
        self.digest = digest_of(self._manifest)
        self.image = f"{self.url.removeprefix('http://')}/twin:1"

    def _respond(self, method, path, headers, body):
        if path.startswith("/v2/twin/manifests/"):
            about = {"Content-Type": MANIFEST, "Docker-Content-Digest": self.digest}
            return 200, self._manifest, about
        if path.startswith("/v2/twin/blobs/"):
            return 200, self._blobs[path.rpartition("/")[2]]
        if path == "/v2/":
            return 200, {}, {"Docker-Distribution-Api-Version": "registry/2.0"}
        return 404, {"errors": [{"code": "MANIFEST_UNKNOWN", "message": "manifest unknown"}]}
