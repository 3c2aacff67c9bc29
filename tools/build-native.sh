#!/usr/bin/env bash
# Compiles the CPU backend's native kernels into its resources, so that the Maven build needs no C compiler.
# usage: build-native.sh [--check], where --check only compares the result with the committed files.
set -euo pipefail

case "$*" in
  "" | --check) ;;
  *) echo "unknown arguments '$*'; use --check, or none" >&2 && exit 2 ;;
esac

cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../cpu-backend/src/main"
# Zig's clang is the same on every machine, which makes the bytes the same.
venv=${XDG_CACHE_HOME:-$HOME/.cache}/tensorgauge/zig
[ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
"$venv/bin/pip" install -q ziglang==0.17.1

built=$(mktemp -d)
trap 'rm -r "$built"' EXIT

zig() { "$venv/bin/python" -m ziglang "$@"; }

# library NAME TARGET FILE:PROCESSOR..., where each file may use only the instructions of its processor.
# No C library is linked, so the result loads on any Linux.
library() {
  local name=$1 target=$2 objects=()
  shift 2
  for part in "$@"; do
    objects+=("$built/$name-${#objects[@]}.o")
    zig cc -target "$target" -mcpu="${part#*:}" -O2 -ffp-contract=off -fno-math-errno -fno-strict-aliasing -fPIC \
      -Wall -Wextra -Werror -ffreestanding -fno-stack-protector -c "c/${part%:*}.c" -o "${objects[-1]}"
  done
  zig cc -target "$target" -shared -s -nostdlib -Wl,-Bsymbolic "${objects[@]}" -o "$built/$name.so"

  local committed=resources/dev/tensorgauge/cpu/$name.so
  if [ -z "$check" ]; then
    install -D -m 644 "$built/$name.so" "$committed"
  elif ! cmp "$built/$name.so" "$committed"; then
    echo "$committed is not what its source compiles to; run tools/build-native.sh" >&2
    exit 1
  fi
}

check=${1:-}
avx2=x86_64+avx2+fma+f16c
library linux-amd64 x86_64-linux-gnu processor_x86:x86_64 "rows:$avx2" "rows:$avx2+avx512bw" "w8a8_quantize:$avx2" \
  "w8a8_avx2:$avx2" "w8a8_avx_vnni:$avx2+avxvnni" "w8a8_avx512_vnni:$avx2+avx512f+avx512vnni"
library linux-aarch64 aarch64-linux-gnu processor_arm:generic w8a8_quantize:generic w8a8_neon_dot:generic+dotprod
