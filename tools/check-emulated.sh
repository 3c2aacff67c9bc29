#!/usr/bin/env bash
# Runs the tests of the native kernels on processors that this machine is not. It needs Debian's mmdebstrap and qemu-user.
# For Arm, QEMU runs a JVM and the tests themselves. It has no VNNI, and Bochs is too slow for a JVM, so there the
# calls that the tests make are recorded, and made again to the committed library.
set -euo pipefail

cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tensorgauge
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# unpack FOLDER ARCHITECTURE PACKAGES: from Debian 13, the first with Java 25 and a Bochs that has AVX-VNNI.
unpack() {
  [ -e "$cache/$1/lib" ] && return
  rm -rf "${cache:?}/$1"
  mmdebstrap --quiet --variant=extract --skip=check/qemu --arch="$2" --include="$3" trixie "$cache/$1"
  # Links to absolute paths must stay within the folder.
  find "$cache/$1" -lname '/*' -exec sh -c 'ln -sfn "$1$(readlink "$2")" "$2"' sh "$cache/$1" {} \;
  ln -s usr/lib "$cache/$1/lib"
}
unpack arm64 arm64 openjdk-25-jre-headless
unpack bochs amd64 bochs,bochs-term

kernel_tests() {
  mvn -B -q -Dquick -pl cpu-backend -am test-compile surefire:test@default-test \
    -Dtest=IntegerKernelsTest,CpuRowKernelTest,CpuRoundedRowTest -Dsurefire.failIfNoSpecifiedTests=false "$@"
}

# on_arm PROCESSOR KERNELS
on_arm() {
  mkdir -p "$work/bin"
  printf '#!/bin/sh\nexec qemu-aarch64 -cpu %q -L %q %q -XX:TieredStopAtLevel=1 -XX:+UseSerialGC "$@"\n' \
    "$1" "$cache/arm64" "$cache/arm64/usr/lib/jvm/java-25-openjdk-arm64/bin/java" > "$work/bin/java"
  chmod +x "$work/bin/java"
  kernel_tests -Djvm="$work/bin/java" -Dexpected.integers="$2"
  echo "$1: $2 passed"
}
on_arm neoverse-n1 w8a8-neon-dot
on_arm cortex-a72 w8a8-java

kernel_tests -Drecord.calls="$work/calls"
# A call of no length and no kind ends them.
head -c 8 /dev/zero >> "$work/calls"
library=cpu-backend/src/main/resources/dev/tensorgauge/cpu/linux-amd64.so
emulator=cpu-backend/src/test/emulator
library_at=0x100000
calls_at=0x400000
# The image starts at the library's first section, so that is where it is loaded.
objcopy -O binary "$library" "$work/library"
first_section=0x$(objdump -h "$library" | awk '$1 == "0" { print $4 }')
mapfile -t addresses < <(nm -D --defined-only "$library" | awk -v at=$library_at '{ print "-Wl,--defsym=" $3 "=" at "+0x" $1 }')
gcc -O1 -Wall -Wextra -Werror -Wno-unknown-pragmas -ffreestanding -nostdlib -static -fno-pie -fno-stack-protector -fcf-protection=none \
  -Wl,--build-id=none,--oformat=binary,--defsym=results=0x200000,--defsym=recorded_calls=$calls_at "${addresses[@]}" \
  -T $emulator/rom.ld $emulator/boot.S $emulator/replay.c -o "$work/rom"

# on_x86 PROCESSOR VERDICTS
on_x86() {
  cat > "$work/bochsrc" << END
cpu: model=$1, reset_on_triple_fault=0
# Bochs loads a file rightly only within one block.
memory: guest=64, host=64, block_size=8192
romimage: file=$work/rom
vgaromimage: file=$cache/bochs/usr/share/vgabios/vgabios.bin
optramimage1: file=$work/library, address=$(printf '%#x' $((library_at + first_section)))
optramimage2: file=$work/calls, address=$calls_at
display_library: term
sound: driver=dummy
port_e9_hack: enabled=1
panic: action=fatal
END
  local libraries=$cache/bochs/usr/lib/x86_64-linux-gnu
  # Bochs ends with an error even when it is shut down, so only what it printed counts.
  TERM=vt100 LTDL_LIBRARY_PATH=$libraries/bochs/plugins timeout 120 "$libraries/ld-linux-x86-64.so.2" \
    --library-path "$libraries:$libraries/pulseaudio" "$cache/bochs/usr/bin/bochs-bin" -q -f "$work/bochsrc" \
    < /dev/null > "$work/log" 2>&1 || true
  grep -qx "$2" "$work/log" || { tail -40 "$work/log" && echo "$1 should have given: $2" && exit 1; }
  echo "$1: $2"
}
on_x86 sapphire_rapids "avx2=passed avx_vnni=passed avx512_vnni=passed decode_avx2=passed decode_avx512=passed"
on_x86 corei7_icelake_u "avx2=passed avx_vnni=absent avx512_vnni=passed decode_avx2=passed decode_avx512=passed"
on_x86 arrow_lake "avx2=passed avx_vnni=passed avx512_vnni=absent decode_avx2=passed decode_avx512=absent"
on_x86 corei7_skylake_x "avx2=passed avx_vnni=absent avx512_vnni=absent decode_avx2=passed decode_avx512=passed"
on_x86 corei7_sandy_bridge_2600k "avx2=absent avx_vnni=absent avx512_vnni=absent decode_avx2=absent decode_avx512=absent"
