"""Compiles the CUDA kernels to the PTX that the jar carries, or with --check verifies the committed PTX.

usage: make_ptx.py KIT [--check], where KIT is the folder that tools/cuda-kit.sh prints.

NVRTC 12.0 needs no GPU, its output is reproducible, and drivers from 525 on can load it.
"""

import ctypes
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MODULE = Path(__file__).resolve().parent.parent / "cuda-backend/src/main"
SOURCE = MODULE / "cuda/kernels.cu"
PTX = MODULE / "resources/dev/tensorgauge/cuda/kernels.ptx"
ARCHITECTURES = (75, 80, 86, 89, 90, 100, 120)
# The most instructions that GEMV may spend on eight weights, for its five encodings from the cheapest up.
GEMV_LIMITS = (35, 35, 35, 40, 40)


def compile_to_ptx(kit: Path) -> bytes:
    ctypes.CDLL(str(kit / "nvrtc/lib/libnvrtc-builtins.so.12.0"))
    nvrtc = ctypes.CDLL(str(kit / "nvrtc/lib/libnvrtc.so.12"))
    program = ctypes.c_void_p()

    def text_of(what: str) -> bytes:
        size = ctypes.c_size_t()
        nvrtc[f"nvrtcGet{what}Size"](program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        nvrtc[f"nvrtcGet{what}"](program, text)
        return text.value

    nvrtc.nvrtcCreateProgram(ctypes.byref(program), SOURCE.read_bytes(), SOURCE.name.encode(), 0, None, None)
    options = [b"--gpu-architecture=compute_75", b"--std=c++17", b"--include-path=" + bytes(SOURCE.parent)]
    status = nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options))
    log = text_of("ProgramLog").decode()
    if status != 0 or log.strip():
        sys.exit(f"NVRTC ended with status {status}:\n{log}")
    return text_of("PTX")


def assemble(kit: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for architecture in ARCHITECTURES:
            flags = [f"--gpu-name=sm_{architecture}", "--warn-on-spills", "--warning-as-error"]
            subprocess.run([kit / "ptxas/bin/ptxas", *flags, "-o", f"{folder}/{architecture}", PTX], check=True)
        listing = subprocess.check_output([kit / "ptxas/bin/nvdisasm", "-c", f"{folder}/90"], text=True)
    print("ptxas accepts the PTX, with no spills, for", ", ".join(f"sm_{each}" for each in ARCHITECTURES))
    check_gemv(listing)


def loops_of(kernel: str, listing: str) -> list[list[str]]:
    """The instructions from each backward branch's target to that branch."""
    instructions: list[str] = []
    labels: dict[str, int] = {}
    loops = []
    for line in listing.split(f".text.{kernel}:")[1].split("//-----")[0].splitlines():
        if label := re.match(r"(\.L_x_\d+):", line):
            labels[label[1]] = len(instructions)
        elif instruction := re.match(r"\s+/\*[0-9a-f]+\*/\s+(.*);", line):
            instructions.append(instruction[1])
            if (branch := re.search(r"BRA.*(\.L_x_\d+)", line)) and branch[1] in labels:
                loops.append(instructions[labels[branch[1]] :])
    return loops


def check_gemv(listing: str) -> None:
    """Decoding waits on these loops, and a small change to the source can put a branch or an address's sums in them."""
    loops = [loop for loop in loops_of("gemv_one", listing) if sum("FFMA" in each for each in loop) >= 32]
    counts = sorted(len(loop) / 4 for loop in loops)  # A pass takes eight weights from each of four rows.
    print("GEMV's instructions for eight weights, on sm_90:", ", ".join(f"{count:g}" for count in counts))
    if any("BRA" in each for loop in loops for each in loop[:-1]):
        sys.exit("a GEMV loop has a branch inside it")
    if any(count > limit for count, limit in zip(counts, GEMV_LIMITS, strict=True)):
        sys.exit(f"they may be {GEMV_LIMITS} at most")


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--check"]):
        sys.exit(__doc__)
    kit = Path(sys.argv[1])
    ptx = compile_to_ptx(kit)
    if not sys.argv[2:]:
        PTX.write_bytes(ptx)
    elif PTX.read_bytes() != ptx:
        sys.exit(f"{PTX.name} is not what the source compiles to; run tools/make_ptx.py {kit}")
    assemble(kit)


if __name__ == "__main__":
    main()
