#!/usr/bin/env bash
# ./dev sanitize [address|thread] [CTEST ARGUMENTS]: the C++ tests under a sanitizer, or under each.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

case ${1:-} in
  address) presets=(asan) ;;
  thread) presets=(tsan) ;;
  "") presets=(asan tsan) ;;
  *)
    echo "usage: ./dev sanitize [address|thread] [CTEST ARGUMENTS]" >&2
    exit 2
    ;;
esac

configure
for preset in "${presets[@]}"; do
  cmake --preset "$preset" --log-level=WARNING
  # Not build_in, since instrumented code makes GCC warn falsely of uninitialised values.
  cmake --build --preset "$preset" --parallel "$(nproc)"
  ctest --preset "$preset" --no-tests=error --parallel "$(nproc)" "${@:2}"
done
