#!/usr/bin/env bash
# Fuzzes the readers of untrusted files with Jazzer. An input that breaks one is left in cli/target/fuzz.
# usage: fuzz.sh [SECONDS_FOR_EACH] [safetensors|config|quantized|report]...
set -euo pipefail

cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."
# shellcheck source=tools/jdk25.sh
source tools/jdk25.sh
jdk=$(require_jdk25)
seconds=${1:-60}
[ $# -gt 1 ] || set -- "$seconds" safetensors config quantized report
out=$PWD/cli/target/fuzz

mvn -B -q -pl cli -am -Dquick -DskipTests package dependency:build-classpath -Dmdep.outputFile=target/test-classpath
for reader in "${@:2}"; do
  rm -rf "${out:?}/$reader/scratch"
  mkdir -p "$out/$reader/corpus"
  "$jdk/bin/java" -Xmx256m --enable-native-access=ALL-UNNAMED -XX:+EnableDynamicAgentLoading -Dtensorgauge.root="$PWD" \
    -cp "cli/target/test-classes:cli/target/classes:$(cat cli/target/test-classpath)" com.code_intelligence.jazzer.Jazzer \
    --target_class=dev.tensorgauge.cli.Readers --target_args="$reader $out/$reader/scratch $out/$reader/corpus" \
    --instrumentation_includes='dev.tensorgauge.**' --instrumentation_excludes='dev.tensorgauge.cpu.**' \
    --reproducer_path="$out/$reader" -artifact_prefix="$out/$reader/" \
    -max_total_time="$seconds" -timeout=20 -verbosity=0 -print_final_stats=1 "$out/$reader/corpus"
done
