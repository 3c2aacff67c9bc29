# shellcheck shell=bash
# Sourced by the launcher, the benchmarks and CI.

# Prints the feature version of the JDK in a folder, or nothing if there is none.
jdk_version() {
  if [ -x "$1/bin/javac" ] && [ -f "$1/release" ]; then
    sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release"
  fi
}

# Prints the folder of the first JDK of version 25 or later that it finds; fails if there is none.
find_jdk25() {
  local on_path="" home version
  if command -v javac > /dev/null; then
    on_path=$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")
  fi
  for home in "${JAVA_HOME:-}" "$on_path" "${CONDA_PREFIX:-}/lib/jvm" /usr/lib/jvm/* /usr/java/* /opt/java/* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home "${HOME:-}"/Library/Java/JavaVirtualMachines/*/Contents/Home \
    /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home "${HOME:-}"/.sdkman/candidates/java/* \
    "${HOME:-}"/.jdks/* "${XDG_CACHE_HOME:-${HOME:-}/.cache}/tensorgauge/jdk25/lib/jvm"; do
    version=$(jdk_version "$home")
    if [ "${version:-0}" -ge 25 ]; then
      echo "$home"
      return 0
    fi
  done
  return 1
}

# Prints that folder, or says how to get one and fails.
require_jdk25() {
  find_jdk25 || {
    echo "tensorgauge: no JDK 25 or later was found; install one (from adoptium.net, or with" \
      "'conda install -c conda-forge openjdk=25') and set JAVA_HOME to it" >&2
    return 1
  }
}

# build_if_stale ROOT JDK MODULE: builds a module, with its output on standard error, if any source is newer.
build_if_stale() {
  local root=$1 jdk=$2 module=$3
  local stamp=$root/$module/target/built
  if [ -f "$stamp" ] && [ -n "$(find "$root/$module/target" -maxdepth 1 -name "${4:-*.jar}")" ] &&
    [ -z "$(find "$root" -mindepth 1 \( -name target -o -name test -o -name .git \) -prune -o \
      \( -name pom.xml -o -path '*/src/main/*' \) -newer "$stamp" -print -quit)" ]; then
    return 0
  fi
  if ! command -v mvn > /dev/null; then
    echo "tensorgauge: it must be built, and Maven was not found; install Maven 3.8 or later" >&2
    return 1
  fi
  echo "tensorgauge: building $module" >&2
  mkdir -p "$root/$module/target"
  # Dated before the build, so that an edit made meanwhile counts as newer.
  touch "$stamp.pending"
  (cd "$root" && JAVA_HOME=$jdk MAVEN_OPTS="--sun-misc-unsafe-memory-access=allow ${MAVEN_OPTS:-}" \
    mvn -B -q -Dquick -DskipTests -pl "$module" -am package < /dev/null >&2) || {
    echo "tensorgauge: the build failed; see above" >&2
    return 1
  }
  mv "$stamp.pending" "$stamp"
}
