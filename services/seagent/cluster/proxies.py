"""The proxy for the cluster's API. aiohttp would miss an address range in NO_PROXY."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass


def proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme)
    if not proxy or proxy_bypass(parts.netloc):
        return None
    for entry in proxies.get("no", "").split(","):
        with suppress(ValueError):  # one of them is a name
            if ip_address(parts.hostname or "") in ip_network(entry.strip(), strict=False):
                return None
    return proxy if "://" in proxy else f"http://{proxy}"
