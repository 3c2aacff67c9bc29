#!/usr/bin/env bash
# Runs a command while a llama-server with SmolLM2-135M-Instruct listens on loopback, at the URL in LLAMA_URL.
# It installs the server from conda-forge, and writes the model's file, the first time.
# usage: with-llama-server.sh COMMAND...
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tensorgauge
if [ ! -x "$cache/llama/bin/llama-server" ]; then
  "$(command -v micromamba || command -v mamba || echo conda)" create -y -q -p "$cache/llama" -c conda-forge 'llama.cpp=*=cpu*'
fi
[ -x "$cache/gguf/bin/pip" ] || python3 -m venv "$cache/gguf"
"$cache/gguf/bin/pip" install -q gguf huggingface_hub safetensors
model=$(HF_HUB_DISABLE_TELEMETRY=1 "$cache/gguf/bin/python" -B "$root/benchmarks/peers/gguf_file.py" HuggingFaceTB/SmolLM2-135M-Instruct Q8_0)

port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
"$cache/llama/bin/llama-server" --model "$model" --alias smollm2 --host 127.0.0.1 --port "$port" --offline \
  --threads 1 --parallel 2 --ctx-size 2048 > "$cache/llama-server.log" 2>&1 &
server=$!
trap 'kill $server' EXIT
until grep -q 'server is listening\|all slots are idle' "$cache/llama-server.log"; do
  kill -0 $server 2> /dev/null || { cat "$cache/llama-server.log" && exit 1; }
  sleep 0.2
done
LLAMA_URL=http://127.0.0.1:$port/v1 "$@"
