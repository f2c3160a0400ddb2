"""A real model on loopback: SmolLM2-360M-Instruct (Hugging Face, Apache 2.0) under llama.cpp.

It shows that the harness speaks to a real server, and is far too weak for a real task.
"""

import contextlib
import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  It teaches numpy the bfloat16 of the weights.
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

from repository import ROOT
from run_harbor import from_conda_forge
from solvable.errors import InfrastructureError

SOURCE = "HuggingFaceTB/SmolLM2-360M-Instruct"
CONTEXT_TOKENS = 4096
_FOLDER = ROOT / "build/local-model"
_TEMPLATE = Path(__file__).with_suffix(".jinja")


def _published(name: str) -> Any:
    return json.loads(Path(hf_hub_download(SOURCE, name)).read_text(encoding="utf-8"))


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    for add, key in (
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
    ):
        add(config[key])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = _published("tokenizer.json")
    names = {number: name for name, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(names)
    for token in tokenizer["added_tokens"]:
        kinds[token["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([names[number] for number in range(len(names))])
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _interleaved(weights: NDArray[Any], head_size: int) -> NDArray[Any]:
    """Transformers rotates row i of a head with row i + half. llama.cpp rotates neighbours."""
    order = np.arange(len(weights)).reshape(-1, 2, head_size // 2).transpose(0, 2, 1)
    return weights[order.ravel()]


def _convert(target: Path) -> None:
    config, partial = _published("config.json"), target.with_suffix(".partial")
    weights_file = Path(hf_hub_download(SOURCE, "model.safetensors"))
    writer = gguf.GGUFWriter(partial, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, weights_file.parent)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in load_file(weights_file).items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = _interleaved(weights, config["hidden_size"] // config["num_attention_heads"])
        stored = weights.astype(np.float16 if weights.ndim == 2 else np.float32)
        writer.add_tensor(f"{names[name.removesuffix('.weight')]}.weight", stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(target)


@contextlib.contextmanager
def local_model(log: Path) -> Iterator[str]:
    """Yields the address for --base-url. The first call downloads 700 MB."""
    program = from_conda_forge("llama.cpp=*=cpu*", _FOLDER / "llama") / "llama-server"
    if not (model := _FOLDER / "model.gguf").is_file():
        _convert(model)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    argv = [
        *(program, "--model", model, "--host", "127.0.0.1", "--port", port, "--offline"),
        *("--ctx-size", CONTEXT_TOKENS, "--parallel", 1, "--threads", 1, "--temp", 0),
        *("--n-predict", 128, "--jinja", "--chat-template-file", _TEMPLATE),
    ]
    with (
        log.open("w") as file,
        subprocess.Popen(list(map(str, argv)), stdout=file, stderr=file) as server,
    ):
        try:
            while not _is_healthy(f"http://127.0.0.1:{port}/health"):
                if server.poll() is not None:
                    raise InfrastructureError(f"llama-server ended; the log is {log}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_healthy(url: str) -> bool:
    with contextlib.suppress(OSError), urllib.request.urlopen(url, timeout=5):
        return True
    return False
