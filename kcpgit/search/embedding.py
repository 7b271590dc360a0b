"""A sentence-embedding model in ONNX, run on this machine. Importing this module needs the extra `semantic`."""

import os
import re
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from kcpgit.errors import KcpgitError

Vector = NDArray[np.floating[Any]]

_WEIGHTS = ("model_quantized.onnx", "model_int8.onnx", "model.onnx")
_GRAPHS = [f"{folder}{name}" for name in _WEIGHTS for folder in ("onnx/", "")]
_MOST_TOKENS = 256
_UNRELATED_TEXTS = ("The weather was mild", "Renew the certificate")


class Model:
    def __init__(self, name: str, *, download: bool) -> None:
        """`name` is a folder, or a repository on the Hugging Face hub. Raises KcpgitError with the reason."""
        tokenizer, graph = _locate(name, download)
        self.identity = f"{name} {os.path.basename(os.path.realpath(graph))} {os.path.getsize(graph)}"
        try:
            rules = Tokenizer.from_file(tokenizer)
            rules.padding, rules.truncation = None, Truncation(_MOST_TOKENS)
            self._tokenizer = rules.compile()
            options = onnxruntime.SessionOptions()
            options.log_severity_level = 4
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
            self._inputs = [wanted.name for wanted in self._session.get_inputs()]
            first, second = map(self.embed, _UNRELATED_TEXTS)
        except Exception as error:  # Neither library has an error class of its own.
            raise KcpgitError(f"{name} cannot be loaded as an embedding model") from error
        self.width = len(first)
        self.floor = float(first @ second)
        """The cosine between unrelated texts. It is near 0 for some models, and as high as 0.75 for others."""

    def embed(self, text: str) -> Vector:
        """A unit vector. Texts go one at a time, as a quantised model's output depends on the rest of a batch."""
        tokens = self._tokenizer.encode(text[: 16 * _MOST_TOKENS].encode("utf-8", "replace").decode())
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        output = self._session.run(None, {name: np.array([given[name]], np.int64) for name in self._inputs})[0][0]
        vector: Vector = np.atleast_2d(output).mean(axis=0, dtype=np.float32)
        return vector / np.float32(np.linalg.norm(vector) or 1)


def _locate(name: str, download: bool) -> tuple[str, str]:
    folder = os.path.expanduser(name)
    if os.path.isabs(folder):
        graphs = [path for file in _GRAPHS if os.path.isfile(path := os.path.join(folder, file))]
        if not graphs:
            raise KcpgitError(f"{name} holds no model.onnx")
        return os.path.join(folder, "tokenizer.json"), graphs[0]
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        raise KcpgitError(f"{name} is neither an absolute path nor a name such as Xenova/all-MiniLM-L6-v2")
    if tokenizer := _from_hub(name, "tokenizer.json", download):
        for file in _GRAPHS:
            if graph := _from_hub(name, file, download):
                return tokenizer, graph
    raise KcpgitError(f"{name} could not be fetched from the Hugging Face hub")


def _from_hub(repository: str, file: str, online: bool) -> str:
    from huggingface_hub import hf_hub_download  # Slow to load, and not needed for a model in a folder.

    try:
        return str(hf_hub_download(repository, file, local_files_only=not online))
    except Exception:  # The hub's errors come from several HTTP libraries, by version.
        return ""
