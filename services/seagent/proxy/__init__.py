"""The model as one attempt's installed agent reaches it: metered, limited, and with no real key."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext, suppress

import aiohttp
from aiohttp import web
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from seagent.core.errors import SeagentError, UnavailableError
from seagent.core.settings import Settings
from seagent.core.usage import is_spent
from seagent.llm.errors import RejectedError
from seagent.llm.prices import require_price
from seagent.llm.registry import Providers
from seagent.llm.server import TRIES, TryAgainError, pause_after
from seagent.proxy.admission import Admission, Call, RefusedError
from seagent.proxy.meter import Meter
from seagent.proxy.upstream import Upstream, complaint_in, pass_on, reply_in
from seagent.v1.suggestion_pb2 import Solver

_LONGEST_PAUSE_SECONDS = 30
_UNCOUNTED = "a reply did not arrive whole, so its cost is not counted"


class Proxy:
    def __init__(
        self, settings: Settings, providers: Providers, options: Solver, meter: Meter
    ) -> None:
        self._admission = Admission(providers, options, meter)
        self.token = self._admission.token
        self.stopping = asyncio.Event()  # the agent must be stopped, for a limit or a fault
        self.limit = ""  # that it has reached
        self.fault: SeagentError | None = None  # of the model's server, or of the way to it
        self.refusal = ""  # of its latest refused request
        self.waited = 0.0  # seconds, for a server that was down
        self._options = options
        self._meter = meter
        self._outage_seconds = settings.outage_seconds
        self._upstream = Upstream(settings)
        self._calls: set[asyncio.Task[web.StreamResponse]] = set()
        self._steps = self._broken = 0
        self._last_reply = 0.0  # when one last reached the agent
        # Under a cost limit calls take turns, since their cost is known only afterwards.
        self._turn: AbstractAsyncContextManager[None] = (
            asyncio.Lock() if options.max_cost else nullcontext()
        )

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        self._calls.add(task := asyncio.create_task(self._answer(request)))
        task.add_done_callback(self._calls.discard)
        return await task

    def note_fault(self, error: SeagentError, began: float | None = None) -> None:
        """It stands unless a reply reaches the agent after the failed call began."""
        if began is None or began > self._last_reply:
            self.fault = error

    async def close(self, patience: float) -> None:
        """Take no more calls. Those under way are paid for, so they get some seconds to end."""
        self.stopping.set()
        if self._calls:
            await asyncio.wait(self._calls, timeout=patience)
        if self._calls and patience:
            await self._meter.warn(_UNCOUNTED)
            if not self.limit:  # the agent gave up waiting
                self.note_fault(UnavailableError("the model's server left a call unanswered"))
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
        if is_spent(options.max_cost, self._meter.usage):
            self.limit = self.limit or "the cost limit of the attempt or the run"
        elif self._steps >= options.max_steps:
            self.limit = self.limit or f"the step limit of {options.max_steps:,}"
        if self.limit or self.stopping.is_set():
            self.stopping.set()
            raise RefusedError(400, f"the attempt is over. {self.limit}")

    async def _forward(self, call: Call) -> web.StreamResponse:
        back, began = web.StreamResponse(), time.monotonic()
        try:
            async with await self._through_outage(call, began) as response:
                if response.status != 200:  # the agent may know what to do
                    error, text = await complaint_in(call, response)
                    self.refusal = str(error)
                    kind = response.content_type
                    return web.Response(status=response.status, text=text, content_type=kind)
                is_awaited = bool(call.request.transport)
                received = await pass_on(call, response, back)
            if not call.is_free:
                reply = await reply_in(call, received, "event-stream" in response.content_type)
                if is_awaited and isinstance(self.fault, UnavailableError | None):
                    self.fault, self._broken, self._last_reply = None, 0, time.monotonic()
                await self._meter.count(call.body, reply, call.model.name)
                if self._options.max_cost:
                    require_price(call.model, reply.usage)
        except SeagentError as error:
            await self._failed(call, error, began, is_half_sent=back.prepared)
            if not back.prepared:
                raise RefusedError(502, str(error)) from None
            if call.request.transport:  # or the agent might take half a reply for a whole one
                call.request.transport.close()
        return back

    async def _failed(
        self, call: Call, error: SeagentError, began: float, is_half_sent: bool
    ) -> None:
        if isinstance(error, RejectedError) or call.is_free:
            self.refusal = str(error)
            return
        self._steps -= 1
        if not isinstance(error, TryAgainError):
            self.note_fault(error)
            self.stopping.set()
            return
        self.note_fault(error, began)
        if is_half_sent:  # the agent may ask again
            self._broken += 1
            await self._meter.warn(_UNCOUNTED)
        is_given_up = self._broken >= TRIES if is_half_sent else bool(call.request.transport)
        if is_given_up and self.fault:
            self.stopping.set()

    async def _through_outage(self, call: Call, began: float) -> aiohttp.ClientResponse:
        """Wait an outage out here, since the agent's work would be lost with its attempt."""
        tried = began

        async def try_once() -> aiohttp.ClientResponse:
            response = await self._upstream.post(call)
            if response.status != 200 and not call.is_free:
                error, _ = await complaint_in(call, response)
                if not isinstance(error, RejectedError):
                    raise error
            return response

        def gives_up(state: RetryCallState) -> bool:
            is_long = time.monotonic() - began + state.upcoming_sleep > self._outage_seconds
            return call.is_free or (is_long and state.attempt_number >= TRIES)

        async def pause(state: RetryCallState) -> None:
            nonlocal tried
            error = state.outcome and state.outcome.exception()
            assert isinstance(error, SeagentError)
            self.note_fault(error, began)
            self.waited += time.monotonic() - tried + state.upcoming_sleep
            with suppress(TimeoutError):
                async with asyncio.timeout(state.upcoming_sleep):
                    await self.stopping.wait()
            if self.stopping.is_set() or not call.request.transport:  # nobody wants the reply now
                raise error
            tried = time.monotonic()

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(TryAgainError),
            wait=lambda state: min(pause_after(state), _LONGEST_PAUSE_SECONDS),
            stop=gives_up,
            before_sleep=pause,
            sleep=lambda _: asyncio.sleep(0),
            reraise=True,
        )
        return await retrying(try_once)
