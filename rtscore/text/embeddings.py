"""Sentence embeddings from a model's ONNX export, which needs no deep-learning framework."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np

from rtscore.model.errors import InputError
from rtscore.model.times import Floats

_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_POOLING = "1_Pooling/config.json"
_MOST_TOKENS = 512


def _folder(model: str) -> Path:
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, allow_patterns=[*_WEIGHTS, "tokenizer.json", _POOLING]))
    except Exception as error:
        raise InputError(
            f"--semantic-model {model} is no folder, and could not be fetched from Hugging Face "
            f"({type(error).__name__}). Try Xenova/all-MiniLM-L6-v2"
        ) from None


@lru_cache(maxsize=1)
def embedder(model: str) -> Callable[[str], Floats]:
    """A function from a sentence to its unit vector: the mean of its tokens', or the first's if the model says so."""
    try:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        folder = _folder(model)
    except ImportError:
        raise InputError(
            '--semantic-model needs an extra. In the rtscore folder, run: pip install ".[semantic]"'
        ) from None
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), folder / _WEIGHTS[0])
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        session = onnxruntime.InferenceSession(str(weights), providers=["CPUExecutionProvider"])
        pooling = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).is_file() else {}
    except Exception:
        message = f"--semantic-model {model} lacks a readable tokenizer.json and {_WEIGHTS[0]}. Use its ONNX export"
        raise InputError(message) from None
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
    encode = tokenizer.compile().encode

    def embed(sentence: str) -> Floats:
        encoded = encode(sentence)
        inputs = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        tokens = session.run(None, {each.name: np.array([inputs[each.name]]) for each in session.get_inputs()})[0][0]
        vector = np.asarray(tokens[0] if pooling.get("pooling_mode_cls_token") else tokens.mean(axis=0), np.float64)
        return vector / float(np.linalg.norm(vector))

    return embed
