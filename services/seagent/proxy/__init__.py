"""The model as one attempt's installed agent reaches it: metered, limited, and with no real key."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext, suppress

import aiohttp
from aiohttp import web
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from seagent.core.errors import SeagentError
from seagent.core.settings import Settings
from seagent.llm.errors import RejectedError
from seagent.llm.prices import require_price
from seagent.llm.registry import Providers
from seagent.llm.server import TRIES, TryAgainError, pause_after
from seagent.proxy.admission import Admission, Call, RefusedError
from seagent.proxy.meter import Meter
from seagent.proxy.upstream import Upstream, complaint_in, pass_on, reply_in
from seagent.v1.suggestion_pb2 import Solver

_LONGEST_PAUSE_SECONDS = 30


class Proxy:
    def __init__(
        self, settings: Settings, providers: Providers, options: Solver, meter: Meter
    ) -> None:
        self._admission = Admission(providers, options, meter)
        self.token = self._admission.token
        self.stopping = asyncio.Event()  # the agent must be stopped, for a limit or a fault
        self.limit = ""  # that it has reached
        self.fault: SeagentError | None = None  # of the server, unless a later call went well
        self.refusal = ""  # of its latest refused request
        self.waited = 0.0  # seconds, for a server that was down
        self._options = options
        self._meter = meter
        self._outage_seconds = settings.outage_seconds
        self._upstream = Upstream(settings)
        self._calls: set[asyncio.Task[web.StreamResponse]] = set()
        self._steps = 0
        # Under a cost limit calls take turns, since their cost is known only afterwards.
        self._turn: AbstractAsyncContextManager[None] = (
            asyncio.Lock() if options.max_cost else nullcontext()
        )

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        self._calls.add(task := asyncio.create_task(self._answer(request)))
        task.add_done_callback(self._calls.discard)
        return await task

    async def close(self, patience: float) -> None:
        """Take no more calls. Those under way are paid for, so they get some seconds to end."""
        self.stopping.set()
        if self._calls:
            await asyncio.wait(self._calls, timeout=patience)
        for call in self._calls:
            call.cancel()
        await self._upstream.close()

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        try:
            call = await self._admission.admit(request)
            async with self._turn:
                self._require_allowance()
                self._steps += not call.is_free
                return await self._forward(call)
        except RefusedError as refused:
            self.refusal = str(refused)
            return refused.response

    def _require_allowance(self) -> None:
        """A limit holds at the call after it, so that the agent can act on the last reply."""
        options = self._options
        if options.max_cost and self._meter.usage.cost >= options.max_cost:
            self.limit = self.limit or f"the cost limit of ${options.max_cost:g}"
        elif self._steps >= options.max_steps:
            self.limit = self.limit or f"the step limit of {options.max_steps:,}"
        if self.limit or self.stopping.is_set():
            self.stopping.set()
            raise RefusedError(400, f"the attempt is over. {self.limit}")

    async def _forward(self, call: Call) -> web.StreamResponse:
        back = web.StreamResponse()
        try:
            async with await self._through_outage(call) as response:
                if response.status != 200:  # the agent may know what to do
                    error, text = await complaint_in(call, response)
                    self.refusal = str(error)
                    kind = response.content_type
                    return web.Response(status=response.status, text=text, content_type=kind)
                received = await pass_on(call, response, back)
            if not call.is_free:
                reply = await reply_in(call, received, "event-stream" in response.content_type)
                self.fault = None
                await self._meter.count(call.body, reply)
                if self._options.max_cost:
                    require_price(call.model, reply.usage)
        except SeagentError as error:
            self._note(call, error, agent_may_retry=back.prepared)
            if not back.prepared:
                raise RefusedError(502, str(error)) from None
            if call.request.transport:  # or the agent might take half a reply for a whole one
                call.request.transport.close()
        return back

    def _note(self, call: Call, error: SeagentError, agent_may_retry: bool) -> None:
        if isinstance(error, RejectedError) or call.is_free:
            self.refusal = str(error)
            return
        self.fault, self._steps = error, self._steps - 1
        is_given_up = not isinstance(error, TryAgainError) or not agent_may_retry
        if is_given_up and call.request.transport:  # else the agent has left this call behind
            self.stopping.set()

    async def _through_outage(self, call: Call) -> aiohttp.ClientResponse:
        """Wait an outage out here, since the agent's work would be lost with its attempt."""

        async def try_once() -> aiohttp.ClientResponse:
            response = await self._upstream.post(call)
            if response.status != 200 and not call.is_free:
                error, _ = await complaint_in(call, response)
                if not isinstance(error, RejectedError):
                    raise error
            return response

        def gives_up(state: RetryCallState) -> bool:
            is_long = state.idle_for + state.upcoming_sleep > self._outage_seconds
            is_unwanted = call.is_free or self.stopping.is_set() or not call.request.transport
            return is_unwanted or (is_long and state.attempt_number >= TRIES)

        async def sleep(seconds: float) -> None:
            self.waited += seconds
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stopping.wait(), seconds)

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(TryAgainError),
            wait=lambda state: min(pause_after(state), _LONGEST_PAUSE_SECONDS),
            stop=gives_up,
            sleep=sleep,
            reraise=True,
        )
        return await retrying(try_once)
