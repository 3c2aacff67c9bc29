"""Takes turns with GpuBenchmark, and prints a table of its times and PyTorch's.

usage: beside_pytorch.py GROUP JAVA_COMMAND...
"""

import os
import statistics
import subprocess
import sys
import time
import traceback
from typing import NamedTuple

import pytorch_calls
import torch
import transformers

ROUNDS = int(os.environ.get("ROUNDS", "5"))
WARM_SECONDS = 0.1
TIMED_SECONDS = 0.25
NEW_TOKENS = 16
MINILM, BERT, SMOLLM, LLAMA = "minilm-l6", "models/bert-base", "smollm2-135m", "models/llama-8b-4-layers"


class Workload(NamedTuple):
    """The precision is ours, since PyTorch has no quantized kernels of its own. The target is over PyTorch eager."""

    kind: str
    model: str
    precision: str
    batch: int
    length: int
    target: float | None = None

    def pytorch(self) -> tuple[pytorch_calls.Sampler, pytorch_calls.Sampler]:
        if self.kind == "gemm":
            return pytorch_calls.gemm(self.length)
        if self.kind == "decode":
            return pytorch_calls.decode(self.model, self.batch, self.length, NEW_TOKENS)
        calls = pytorch_calls.encode if self.kind == "encode" else pytorch_calls.prefill
        return calls(self.model, self.batch, self.length)

    def label(self) -> str:
        return f"{self.model.removeprefix('models/')} {self.precision}, {self.kind} {self.batch}×{self.length}"


GROUPS = {
    "encoders": [
        Workload("gemm", "linear", "fp16", 8192, 8192, 0.95),
        Workload("encode", MINILM, "fp16", 1, 128, 2),
        Workload("encode", MINILM, "fp16", 32, 128),
        Workload("encode", BERT, "fp16", 32, 128, 1),
        Workload("encode", BERT, "int4", 32, 128),
    ],
    "decoders": [
        Workload("decode", SMOLLM, "fp16", 1, 128, 2),
        Workload("decode", SMOLLM, "fp16", 1, 4096, 2),
        Workload("prefill", SMOLLM, "fp16", 1, 4096),
        Workload("decode", SMOLLM, "int4", 1, 128),
    ],
    "wide-decoder": [
        Workload("decode", LLAMA, "fp16", 1, 4096),
        Workload("prefill", LLAMA, "fp16", 1, 1024),
        Workload("decode", LLAMA, "int4", 1, 4096),
        Workload("prefill", LLAMA, "int4", 1, 1024),
    ],
}


def median_millis(sample: pytorch_calls.Sampler) -> float:
    """As GpuBenchmark takes ours."""
    for seconds in (WARM_SECONDS, TIMED_SECONDS):
        end = time.perf_counter() + seconds
        times = sample()
        while time.perf_counter() < end:
            times += sample()
    return statistics.median(times)


def ratios(ours: list[float], theirs: list[float]) -> list[float]:
    return [their / our for our, their in zip(ours, theirs, strict=True)]


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.2f} ({min(values):.2f}-{max(values):.2f})"


def compare(workload: Workload, java: subprocess.Popen[str]) -> str:
    assert java.stdin and java.stdout
    samplers = workload.pytorch()
    ours: list[float] = []
    eager: list[float] = []
    graphed: list[float] = []
    for _ in range(ROUNDS):
        print(*workload[:5], NEW_TOKENS, WARM_SECONDS, TIMED_SECONDS, file=java.stdin)
        ours.append(float(java.stdout.readline()))
        eager.append(median_millis(samplers[0]))
        graphed.append(median_millis(samplers[1]))
    over_eager = ratios(ours, eager)
    verdict = ""
    if workload.target:
        verdict = f"{workload.target}, {'met' if statistics.median(over_eager) >= workload.target else 'missed'}"
    times = [f"{statistics.median(each):.3f}" for each in (ours, eager, graphed)]
    return f"| {' | '.join([workload.label(), *times, spread(over_eager), spread(ratios(ours, graphed)), verdict])} |"


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[1] not in GROUPS:
        sys.exit(f"{__doc__}The groups are {', '.join(GROUPS)}.")
    with subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as java:
        assert java.stdout
        device = java.stdout.readline().strip()
        if device != torch.cuda.get_device_name(0):
            sys.exit(f"Java runs on '{device}', and PyTorch on '{torch.cuda.get_device_name(0)}'")
        print(f"{device}, PyTorch {torch.__version__}, transformers {transformers.__version__}")
        failures = 0
        for workload in GROUPS[sys.argv[1]]:
            try:
                print(compare(workload, java), flush=True)
            except Exception:  # The other workloads may still run, and time on a GPU is short.
                traceback.print_exc()
                print(f"| {workload.label()} | FAILED | | | | | |")
                failures += 1
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    with torch.inference_mode():
        main()
