#!/usr/bin/env bash
# Checks the CUDA backend with no GPU: the PTX, the bindings, and the tests on the test double; then packs the GPU
# archive and runs that on the double too. Needs g++, make, a BLAS, and conda or micromamba.
set -euo pipefail

cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."
kit=$(tools/cuda-kit.sh)
double=$PWD/cuda-backend/target/double

python3 tools/make_ptx.py "$kit" --check
rm -f cuda-backend/target/launches.txt
make -s -j2 -C cuda-backend/src/test/native KIT="$kit" OUT="$double"
mvn -B -Dquick -pl cuda-backend -am -Dcuda.kit="$kit" -Dgroups=cuda package
cat cuda-backend/target/launches.txt

archive=$(tools/pack-gpu-checks.sh)
host=$(mktemp -d)
trap 'rm -rf "$host"' EXIT
tar -xzf "$archive" -C "$host"
# With an empty environment, as on a host that has no Java.
env -i PATH=/usr/bin:/bin OPENBLAS_NUM_THREADS=1 TENSORGAUGE_CUDA_PATH="$double" "$host/gpu-checks/run" --test-double
