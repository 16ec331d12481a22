"""One namespace of the Kubernetes API, as plain JSON."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import aiohttp
from kubernetes.aio import client, config
from prometheus_client import Counter
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from seagent.cluster.proxies import proxy_for
from seagent.cluster.streams import ExecStream
from seagent.core.errors import (
    AlreadyExistsError,
    InvalidInputError,
    NotFoundError,
    NotReadyError,
    SeagentError,
    UnavailableError,
)

Object = dict[str, Any]

GROUP = "seagent.dev"
EVALUATION_RUN = {"apiVersion": f"{GROUP}/v1alpha1", "kind": "EvaluationRun"}

_API_OF = {"jobs": "/apis/batch/v1", "evaluationruns": f"/apis/{EVALUATION_RUN['apiVersion']}"}
_OWN_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
_WATCH_SECONDS = 300
_CONNECTIONS = 64
_REQUESTS = Counter("seagent_kubernetes_requests", "Requests to the API.", ["method", "resource"])


class _TransientError(UnavailableError):
    """The API server may answer the same request in a moment."""


class QuotaError(UnavailableError):
    """The namespace's quota does not allow the object, for now."""


class Cluster:
    """A resource is named as in the API's paths: "jobs", "jobs/NAME" or "pods/NAME/log"."""

    def __init__(self, namespace: str = "") -> None:
        self.namespace = namespace
        self._client: Any = None
        self._connecting = asyncio.Lock()

    async def call(self, method: str, resource: str, body: object = None, **query: str) -> Object:
        answer: Object = json.loads(await self.call_raw(method, resource, body, **query))
        return answer

    @retry(  # for 30 s, which rides out a restart of the API server
        retry=retry_if_exception_type(_TransientError),
        wait=wait_exponential(0.5, max=15),
        stop=stop_after_attempt(7),
        reraise=True,
    )
    async def call_raw(
        self, method: str, resource: str, body: object = None, **query: str
    ) -> bytes:
        """Make a request, and retry it after a transient error. All of ours are safe to repeat."""
        with _translating_errors():
            return await (await self._send(method, resource, body, query, 120)).read()

    async def watch(self, resource: str, **query: str) -> AsyncIterator[Object]:
        """Yield events until the server ends the watch."""
        query |= {"watch": "true", "timeoutSeconds": str(_WATCH_SECONDS)}
        with _translating_errors():
            async with await self._send(
                "GET", resource, None, query, _WATCH_SECONDS + 30
            ) as stream:
                async for line in stream.content:
                    yield json.loads(line)

    @asynccontextmanager
    async def execute(
        self, pod: str, container: str, command: list[str]
    ) -> AsyncIterator[ExecStream]:
        query = [("container", container), ("stdin", "true"), ("stdout", "true")]
        query += [("command", part) for part in command]
        _, url, headers, *_ = await self._request("GET", f"pods/{pod}/exec", None, [])
        tls, settings = self._client.rest_client.ssl_context, self._client.configuration
        with _translating_errors():
            async with (
                aiohttp.ClientSession() as session,  # holds no pooled connection
                session.ws_connect(
                    url,
                    params=query,
                    headers=headers,
                    protocols=["v4.channel.k8s.io"],
                    ssl=tls,
                    server_hostname=settings.tls_server_name,
                    proxy=settings.proxy,
                    heartbeat=30,
                ) as socket,
            ):
                yield ExecStream(socket)

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _send(
        self, method: str, resource: str, body: object, query: Mapping[str, str], seconds: int
    ) -> aiohttp.ClientResponse:
        request = await self._request(method, resource, body, list(query.items()))
        timeout = aiohttp.ClientTimeout(total=seconds, sock_connect=10)
        response: aiohttp.ClientResponse = (await self._client.call_api(*request, timeout)).response
        if not response.ok:
            raise _error_of(response.status, await response.text(errors="replace"))
        return response

    async def _request(
        self, method: str, resource: str, body: object, query: list[tuple[str, str]]
    ) -> Any:
        async with self._connecting:
            self._client = self._client or await self._connect()
        parts = resource.split("/")
        _REQUESTS.labels(method, "/".join(parts[::2]) or resource).inc()  # without the name
        api = _API_OF.get(parts[0], "/api/v1")
        path = f"{api}/namespaces/{self.namespace}/{resource}"
        kind = "application/json-patch+json" if method == "PATCH" else "application/json"
        return await self._client.param_serialize(
            method,
            resource if resource.startswith("/") else path,
            query_params=query,
            header_params={"Content-Type": kind},
            body=body,
            auth_settings=["BearerToken"],
        )

    async def _connect(self) -> Any:
        settings = client.Configuration()
        try:
            if os.environ.get("KUBERNETES_SERVICE_HOST") and not os.environ.get("KUBECONFIG"):
                config.load_incluster_config(settings)  # an address that no proxy could reach
                default = _OWN_NAMESPACE.read_text()
            else:
                loaded = await config.load_kube_config(os.environ.get("KUBECONFIG"), None, settings)
                settings.refresh_api_key_hook = loaded.load_and_set  # a cloud's token expires
                settings.proxy = settings.proxy or proxy_for(settings.host)
                default = loaded.current_context["context"].get("namespace", "default")
        except (config.ConfigException, OSError) as error:
            raise NotReadyError(
                f"no Kubernetes cluster is set up: {error} Set KUBECONFIG."
            ) from None
        self.namespace = self.namespace or default
        settings.connection_pool_maxsize = _CONNECTIONS
        settings.client_session_kwargs = {"trust_env": False}  # the proxy has been chosen
        return client.ApiClient(settings)


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except (aiohttp.ClientError, TimeoutError) as error:
        raise _TransientError(f"Kubernetes does not answer: {error or 'timed out'}") from None


def _error_of(status: int, text: str) -> SeagentError:
    try:
        body = json.loads(text)
        reason, message = body["reason"], f"Kubernetes: {body['message']}"
    except (ValueError, KeyError, TypeError):
        reason, message = "", f"Kubernetes answered {status}: {text[:300]}"
    if reason == "AlreadyExists":
        return AlreadyExistsError(message)
    if status in (409, 429) or status >= 500:
        return _TransientError(message)
    if "exceeded quota" in message or "status unknown for quota" in message:
        return QuotaError(message)
    kinds = {404: NotFoundError, 401: NotReadyError, 403: NotReadyError}
    return kinds.get(status, InvalidInputError)(message)
