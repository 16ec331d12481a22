"""An embedding model that runs in this process, from a folder or from Hugging Face."""

import asyncio
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from seagent.core.errors import NotReadyError

_MODELS = ["onnx/model.onnx", "model.onnx"]
_POOLING = "1_Pooling/config.json"  # where sentence-transformers says how tokens make one vector
_DEFAULT_TOKENS = 512
_BATCH = 16


class OnnxEmbedder:
    def __init__(self, source: str) -> None:
        self._source = source

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        # Texts of similar length go together, since a batch is padded to its longest.
        order = sorted(range(len(texts)), key=lambda number: len(texts[number]))
        vectors: dict[int, list[float]] = {}
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            embedded = await asyncio.to_thread(self._embed, [texts[number] for number in batch])
            vectors.update(zip(batch, embedded, strict=True))
        return [vectors[number] for number in range(len(texts))]

    def _embed(self, texts: list[str]) -> Any:
        tokenizer, session, by_first_token = self._model
        encoded = tokenizer.encode_batch(texts)
        mask = np.array([each.attention_mask for each in encoded])
        known = {
            "input_ids": np.array([each.ids for each in encoded]),
            "attention_mask": mask,
            "token_type_ids": np.zeros_like(mask),
        }
        wanted = {each.name: known[each.name] for each in session.get_inputs()}
        output = min(session.run(None, wanted), key=np.ndim)  # the pooled one, if it has one
        if output.ndim == 2:
            return output.tolist()
        if by_first_token:
            return output[:, 0].tolist()
        return ((output * mask[..., None]).sum(1) / mask.sum(1, keepdims=True)).tolist()

    @cached_property
    def _model(self) -> tuple[Any, Any, bool]:
        try:
            import onnxruntime
            from tokenizers import Padding, Tokenizer, Truncation
        except ImportError:
            raise NotReadyError("an onnx: model needs the extra: pip install '.[onnx]'") from None
        try:
            folder = self._folder()
            tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
            tokenizer.truncation = tokenizer.truncation or Truncation(_DEFAULT_TOKENS)
            tokenizer.padding = Padding(pad_id=tokenizer.padding.pad_id if tokenizer.padding else 0)
            model = next((m for m in _MODELS if (folder / m).exists()), _MODELS[0])
            session = onnxruntime.InferenceSession(folder / model)
            pooling = folder / _POOLING
            config = json.loads(pooling.read_bytes()) if pooling.exists() else {}
            return tokenizer.compile(), session, bool(config.get("pooling_mode_cls_token"))
        except Exception as error:  # these libraries have no common kind of error
            reason = str(error).partition("\n")[0]
            raise NotReadyError(f"cannot load the ONNX model {self._source}: {reason}") from None

    def _folder(self) -> Path:
        if self._source.startswith(("/", ".", "~")):
            return Path(self._source).expanduser()
        from huggingface_hub import snapshot_download

        files = [*_MODELS, *(f"{model}_data" for model in _MODELS), "tokenizer.json", _POOLING]
        return Path(snapshot_download(self._source, allow_patterns=files))
