#!/usr/bin/env bash
# Fetches from conda-forge what checks the CUDA backend without a GPU, and prints its folder: NVRTC, ptxas, nvdisasm,
# and NVIDIA's headers and stubs for CUDA 12 and 13. None of it may be committed, and the product needs none of it.
set -euo pipefail

kit=${XDG_CACHE_HOME:-$HOME/.cache}/tensorgauge/cuda-kit
conda=$(command -v micromamba || command -v mamba || echo conda)

# fetch FOLDER PACKAGE...; an environment can hold only one minor version of CUDA.
fetch() {
  local folder=$kit/$1
  shift
  if [ "$(cat "$folder/fetched" 2> /dev/null)" != "$*" ]; then
    rm -rf "$folder"
    "$conda" create -y -q --no-deps -p "$folder" -c conda-forge "$@" >&2 || { echo "could not fetch $*" >&2 && exit 1; }
    echo "$*" > "$folder/fetched"
  fi
}

fetch nvrtc cuda-nvrtc=12.0.76
fetch ptxas cuda-nvcc-tools=13.2.51 cuda-nvdisasm=13.2.51
fetch cuda12 cuda-cudart-dev_linux-64=12.0.107 cuda-driver-dev_linux-64=12.0.107 libcublas-dev=12.0.1.189 \
  cuda-nvcc-dev_linux-64=12.0.76 cuda-cccl_linux-64=12.0.90
fetch nvml12 cuda-nvml-dev=12.1.105
fetch cuda13 cuda-cudart-dev_linux-64=13.2.75 cuda-driver-dev_linux-64=13.2.75 libcublas-dev=13.3.0.5 \
  cuda-crt-dev_linux-64=13.2.78 cuda-cccl_linux-64=13.2.75
fetch nvml13 cuda-nvml-dev=13.2.51
echo "$kit"
