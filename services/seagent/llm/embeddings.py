"""Vectors for texts, from the model's server or from a local model."""

from collections.abc import Sequence

from seagent.core.errors import NotReadyError, UnavailableError
from seagent.core.settings import Settings
from seagent.llm import Json
from seagent.llm.errors import ContextOverflowError
from seagent.llm.onnx import OnnxEmbedder
from seagent.llm.registry import openai_account
from seagent.llm.server import OPENAI, ModelServer

# A token is at least one byte, so these stay within OpenAI's limits of 8,192 tokens an input
# and 300,000 a request.
_MAX_INPUT_BYTES = 8000
_BATCH = 32
_MIN_INPUT_BYTES = 250
_ONNX = "onnx:"


class Embedder:
    def __init__(self, settings: Settings) -> None:
        self.model = model = settings.embedding_model
        self._server = ModelServer(settings, OPENAI, openai_account(settings))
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

    async def close(self) -> None:
        await self._server.close()

    async def _embed_batch(self, texts: Sequence[str]) -> list[list[float]]:
        most = self._most_bytes
        inputs = [text.encode()[:most].decode(errors="ignore") or " " for text in texts]
        request = {"model": self.model, "input": inputs, "encoding_format": "float"}
        try:
            vectors, _ = await self._server.post("/embeddings", request, _vectors)
        except ContextOverflowError:  # small models take far less, and do not say how much
            if most <= _MIN_INPUT_BYTES:
                raise
            self._most_bytes = most // 2
            return await self._embed_batch(texts)
        if len(vectors) != len(texts):
            raise UnavailableError(f"the server of {self.model} did not embed every input")
        return vectors


def _vectors(answer: Json) -> list[list[float]]:
    # Gemini leaves an index of 0 out.
    return [each["embedding"] for each in sorted(answer["data"], key=lambda e: e.get("index") or 0)]
