"""Vectors for texts, from the model's server or from a local model."""

from collections.abc import Sequence

from seagent.core.errors import NotReadyError, UnavailableError
from seagent.llm.onnx import OnnxEmbedder
from seagent.llm.server import ContextOverflowError, ModelServer

# A token is at least one byte, so these stay within OpenAI's limits of 8,192 tokens an input
# and 300,000 a request.
_MAX_INPUT_BYTES = 8000
_BATCH = 32
_MIN_INPUT_BYTES = 250
_ONNX = "onnx:"


class Embedder:
    def __init__(self, server: ModelServer, model: str) -> None:
        self.model = model
        self._server = server
        self._most_bytes = _MAX_INPUT_BYTES
        self._local = OnnxEmbedder(model.removeprefix(_ONNX)) if model.startswith(_ONNX) else None

    def require_model(self) -> None:
        if not self.model:
            raise NotReadyError(
                "semantic search needs an embedding model. Set SEAGENT_EMBEDDING_MODEL, "
                "or use the lexical method, which needs none."
            )

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        if self._local:
            return await self._local.embed([text[:_MAX_INPUT_BYTES] for text in texts])
        vectors = []
        for start in range(0, len(texts), _BATCH):
            vectors += await self._embed_batch(texts[start : start + _BATCH])
        return vectors

    async def _embed_batch(self, texts: Sequence[str]) -> list[list[float]]:
        most = self._most_bytes
        inputs = [text.encode()[:most].decode(errors="ignore") or " " for text in texts]
        try:
            async with self._server.calling(self.model):
                answer = await self._server.client.embeddings.create(
                    model=self.model, input=inputs, encoding_format="float"
                )
        except ContextOverflowError:  # small models take far less, and do not say how much
            if most <= _MIN_INPUT_BYTES:
                raise
            self._most_bytes = most // 2  # kept, since a refusal with 500 costs all of the retries
            return await self._embed_batch(texts)
        if len(getattr(answer, "data", None) or ()) != len(texts):
            raise UnavailableError(f"the server of {self.model} did not embed every input")
        # Gemini leaves an index of 0 out.
        return [item.embedding for item in sorted(answer.data, key=lambda item: item.index or 0)]
