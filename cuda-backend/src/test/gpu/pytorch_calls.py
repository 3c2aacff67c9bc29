"""PyTorch's side of the GPU benchmark: each workload in fp16 on seeded weights, eager and as a CUDA graph."""

import functools
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers

# Makes a call, and returns the milliseconds of each thing in it that is timed.
Sampler = Callable[[], list[float]]


@functools.lru_cache(maxsize=1)
def seeded(model: str, kind: Any, **options: Any) -> Any:
    presets = json.loads(Path("presets.json").read_text())
    config = presets[model]["config"] if model in presets else json.loads(Path(model, "config.json").read_text())
    with torch.device("cuda"):
        return kind.from_config(transformers.AutoConfig.for_model(**config), **options).half().eval()


def timed(call: Callable[[], Any]) -> Sampler:
    def sample() -> list[float]:
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        return [1e3 * (time.perf_counter() - start)]

    return sample


def captured(call: Callable[[], Any]) -> Callable[[], Any]:
    """The same call as a CUDA graph, whose result is always the same tensor."""
    for _ in range(2):
        call()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = call()

    def replay(_keep: Any = call) -> Any:  # The graph reads tensors that only the call's closure keeps alive.
        graph.replay()
        return result

    return replay


def gemm(size: int) -> tuple[Sampler, Sampler]:
    x, weights = torch.randn(2, size, size, dtype=torch.float16, device="cuda")
    return timed(lambda: x @ weights.T), timed(captured(lambda: x @ weights.T))


def encode(model: str, batch: int, length: int) -> tuple[Sampler, Sampler]:
    """From ids on the host to mean-pooled embeddings on the host."""
    bert = seeded(model, transformers.AutoModel, add_pooling_layer=False)
    ids = torch.randint(4, 1000, (batch, length)).pin_memory()
    on_device = ids.cuda()
    # Under capture the whole model would build a mask, and so lose its fastest attention.
    replay = captured(lambda: bert.encoder(bert.embeddings(on_device)).last_hidden_state.mean(1))
    return (
        timed(lambda: bert(ids.cuda(non_blocking=True)).last_hidden_state.mean(1).cpu()),
        timed(lambda: (on_device.copy_(ids, non_blocking=True), replay().cpu())),
    )


def prefill(model: str, batch: int, length: int) -> tuple[Sampler, Sampler]:
    """From a prompt on the host to its first token on the host."""
    decoder = seeded(model, transformers.AutoModelForCausalLM)
    ids = torch.randint(4, 1000, (batch, length)).pin_memory()
    on_device = ids.cuda()
    positions = torch.arange(length, device="cuda")[None]

    def unmasked() -> Any:  # As for an encoder; with no mask, a decoder's attention is causal.
        hidden = decoder.model.embed_tokens(on_device)
        turns = decoder.model.rotary_emb(hidden, positions)
        for layer in decoder.model.layers:
            hidden = layer(hidden, position_embeddings=turns)
        return decoder.lm_head(decoder.model.norm(hidden[:, -1:])).argmax(-1)

    replay = captured(unmasked)
    return (
        timed(lambda: decoder(ids.cuda(non_blocking=True), logits_to_keep=1).logits.argmax(-1).cpu()),
        timed(lambda: (on_device.copy_(ids, non_blocking=True), replay().cpu())),
    )


def decode(model: str, batch: int, length: int, new_tokens: int) -> tuple[Sampler, Sampler]:
    """The gaps between greedy tokens, each of which the host reads."""
    decoder = seeded(model, transformers.AutoModelForCausalLM)
    prompt = torch.randint(4, 1000, (batch, length), device="cuda")
    token = prompt[:, :1].clone()

    def step(ids: Any, cache: Any, **more: Any) -> Any:
        return token.copy_(decoder(ids, past_key_values=cache, logits_to_keep=1, **more).logits.argmax(-1))

    def gaps(next_token: Callable[[], Any]) -> list[float]:
        torch.cuda.synchronize()
        return [timed(lambda: next_token().cpu())()[0] for _ in range(new_tokens - 1)]

    def eager() -> list[float]:
        cache = transformers.DynamicCache(config=decoder.config)
        step(prompt, cache)
        return gaps(lambda: step(token, cache))

    static = transformers.StaticCache(config=decoder.config, max_cache_len=length + new_tokens)
    slots = torch.arange(length + new_tokens, device="cuda")
    step(prompt, static)
    replay = captured(lambda: step(token, static, attention_mask=(slots <= static.get_seq_length()).view(1, 1, 1, -1)))

    def graphed() -> list[float]:
        static.reset()
        step(prompt, static)
        return gaps(replay)

    return eager, graphed
