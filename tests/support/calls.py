import asyncio

import pytest
from grpc.aio import AioRpcError


async def refusal(call, code):
    """Expect a call to fail with a status code, and return the message."""
    with pytest.raises(AioRpcError) as caught:
        await call
    assert caught.value.code().name == code, caught.value.details()
    return caught.value.details()


async def drained(stream):
    return [message async for message in stream]


async def eventually(condition):
    async with asyncio.timeout(60):  # only ends a test that would hang
        while not condition():
            await asyncio.sleep(0.02)
