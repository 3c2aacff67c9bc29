"""Writes a SmolLM2 checkpoint as llama.cpp reads it, and prints the path: gguf_file.py REPOSITORY F16|Q8_0|Q4_0."""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from model_files import MADE_HERE
from safetensors import deserialize


def read_json(repository: str, name: str) -> Any:
    return json.loads(Path(hf_hub_download(repository, name)).read_text(encoding="utf-8"))


def add_vocabulary(writer: Any, repository: str, config: dict[str, Any]) -> None:
    """With the chat template, which a server needs."""
    tokenizer = read_json(repository, "tokenizer.json")
    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read_json(repository, "tokenizer_config.json")["chat_template"])


def convert(repository: str, kind: str) -> Path:
    """Every matrix gets the one type, the word table too, as in our own precisions."""
    target = MADE_HERE / f"{repository.replace('/', '--')}-{kind}.gguf"
    if target.exists():
        return target
    config = read_json(repository, "config.json")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    MADE_HERE.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(target, "llama")
    add_vocabulary(writer, repository, config)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in sorted(deserialize(Path(hf_hub_download(repository, "model.safetensors")).read_bytes())):
        # NumPy has no bf16, which is the top half of a float.
        values = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
        values = values.reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):
            # Its rope pairs neighbouring columns, where transformers pairs the two halves of a head.
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        stored = gguf.GGMLQuantizationType[kind if values.ndim == 2 else "F32"]
        writer.add_tensor(names.get_name(name, (".weight",)), gguf.quantize(values, stored), raw_dtype=stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target


if __name__ == "__main__":
    print(convert(sys.argv[1], sys.argv[2]))
