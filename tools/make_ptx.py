"""Compiles the CUDA kernels to the PTX that the jar carries, or with --check verifies the committed PTX.

usage: make_ptx.py KIT [--check], where KIT is the folder that tools/cuda-kit.sh prints.

NVRTC 12.0 needs no GPU, its output is reproducible, and drivers from 525 on can load it.
"""

import ctypes
import subprocess
import sys
import tempfile
from pathlib import Path

MODULE = Path(__file__).resolve().parent.parent / "cuda-backend/src/main"
SOURCE = MODULE / "cuda/kernels.cu"
PTX = MODULE / "resources/dev/tensorgauge/cuda/kernels.ptx"
ARCHITECTURES = (75, 80, 86, 89, 90, 100, 120)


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
            subprocess.run([kit / "ptxas/bin/ptxas", *flags, "-o", f"{folder}/out", PTX], check=True)
    print("ptxas accepts the PTX, with no spills, for", ", ".join(f"sm_{each}" for each in ARCHITECTURES))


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
