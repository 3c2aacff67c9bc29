#!/usr/bin/env bash
# Fails if a program written against a commit would no longer compile or link against the jars that are built here.
# usage: check-compatibility.sh [COMMIT], by default the one in .ci/released-commit.
set -euo pipefail

cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."
commit=${1:-$(cat .ci/released-commit)}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tensorgauge
modules=(core engine cuda-backend integrations/{onnxruntime,junit,micrometer,spark})
unexported=(harness internal engine.{arch,checkpoint,hub,inference,weights})

if ! git cat-file -e "$commit^{commit}" 2> /dev/null; then
  echo "can't compare: this copy lacks the released commit $commit; in a shallow clone, run git fetch --unshallow" >&2
  exit 1
fi
old=$cache/released/$(git rev-parse --verify "$commit^{commit}")
if [ ! -f "$old/built" ]; then
  mkdir -p "$old"
  git archive "$commit" | tar -x -C "$old"
  (cd "$old" && mvn -B -q -Dquick -DskipTests -pl "$(IFS=, && echo "${modules[*]}")" -am package && touch built)
fi
mvn -B -q -f .ci/japicmp.xml org.apache.maven.plugins:maven-dependency-plugin:3.9.0:build-classpath -Dmdep.outputFile="$cache/japicmp"

jars() {
  for module in "${modules[@]}"; do
    find "$1/$module/target" -maxdepth 1 -name 'tensorgauge-*[0-9].jar' | grep . || { echo "$1/$module is not built" >&2 && exit 1; }
  done | paste -sd';'
}
old_jars=$(jars "$old")
new_jars=$(jars .)
java -cp "$(cat "$cache/japicmp")" japicmp.JApiCmp --old "$old_jars" --new "$new_jars" \
  --exclude "$(printf 'dev.tensorgauge.%s;' "${unexported[@]}" | sed 's/;$//')" --ignore-missing-classes \
  --only-incompatible --error-on-binary-incompatibility --error-on-source-incompatibility
