"""Takes turns with the Java command in its arguments, at fp16 on seeded weights, and prints a table of both."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers

GEMM_SIZE = 8192
ENCODER = "minilm-l6"
DECODER = "smollm2-135m"
LENGTH = 128
NEW_TOKENS = 32
ROUNDS = 5
SECONDS = 2


def seeded(preset: str, kind: Any) -> Any:
    presets = json.loads(Path("presets.json").read_text())
    config = presets[preset]["config"]
    return kind.from_config(transformers.AutoConfig.for_model(**config)).half().cuda().eval()


def timed(call: Callable[[], Any]) -> list[float]:
    start = time.perf_counter()
    call()
    torch.cuda.synchronize()
    return [1e3 * (time.perf_counter() - start)]


def median_millis(sample: Callable[[], list[float]]) -> float:
    """Warms for as long as it then measures."""
    for _ in range(2):
        times: list[float] = []
        end = time.perf_counter() + SECONDS
        while time.perf_counter() < end:
            times += sample()
    return statistics.median(times)


def token_gaps(decoder: Any, prompt: Any) -> list[float]:
    """Greedy, with each token read by the host, as ours is."""
    gaps, cache, ids = [], None, prompt
    for _ in range(NEW_TOKENS):
        start = time.perf_counter()
        output = decoder(ids, past_key_values=cache, use_cache=True)
        cache, ids = output.past_key_values, output.logits[:, -1:].argmax(-1)
        ids.item()
        gaps.append(1e3 * (time.perf_counter() - start))
    return gaps[1:]


def main() -> None:
    command = [*sys.argv[1:], str(GEMM_SIZE), ENCODER, DECODER, str(LENGTH), str(NEW_TOKENS)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as java:
        assert java.stdin and java.stdout
        device = java.stdout.readline().strip()
        if device != torch.cuda.get_device_name(0):
            sys.exit(f"Java runs on '{device}', and PyTorch on '{torch.cuda.get_device_name(0)}'")
        x, w = torch.randn(2, GEMM_SIZE, GEMM_SIZE, dtype=torch.float16, device="cuda")
        ids = torch.randint(4, 1000, (1, LENGTH))
        encoder, decoder = seeded(ENCODER, transformers.AutoModel), seeded(DECODER, transformers.AutoModelForCausalLM)
        workloads: dict[str, tuple[Callable[[], list[float]], float]] = {
            "gemm": (lambda: timed(lambda: x @ w.T), 0.95),
            "encoder": (lambda: timed(lambda: encoder(ids.cuda()).last_hidden_state.mean(1).cpu()), 2),
            "decode": (lambda: token_gaps(decoder, ids.cuda()), 2),
        }
        print(f"{device}, PyTorch {torch.__version__}\n")
        print("| Workload | Ours, ms | PyTorch, ms | Our speed over its (range) | Target |\n|---|---|---|---|---|")
        for name, (sample, target) in workloads.items():
            ours, theirs = [], []
            for _ in range(ROUNDS):
                java.stdin.write(name + "\n")
                ours.append(float(java.stdout.readline()))
                theirs.append(median_millis(sample))
            ratios = [b / a for a, b in zip(ours, theirs, strict=True)]
            ratio = statistics.median(ratios)
            print(
                f"| {name} | {statistics.median(ours):.3f} | {statistics.median(theirs):.3f} "
                f"| {ratio:.2f} ({min(ratios):.2f}-{max(ratios):.2f}) "
                f"| {target}, {'met' if ratio >= target else 'missed'} |"
            )


if __name__ == "__main__":
    with torch.inference_mode():
        main()
