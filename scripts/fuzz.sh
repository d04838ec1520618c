#!/usr/bin/env bash
# ./dev fuzz [SECONDS] [graph|npy|safetensors|schema]...: fuzzes each reader in turn on one core:
# schemas with Atheris, and the rest under AddressSanitizer and UBSan.
# The corpus and any findings stay in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

seconds=600
if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  seconds=$1
  shift
fi
formats=("$@")
((${#formats[@]} > 0)) || formats=(graph npy safetensors schema)
if [[ ! "${formats[*]} " =~ ^((graph|npy|safetensors|schema)\ )+$ ]]; then
  echo "usage: ./dev fuzz [SECONDS] [graph|npy|safetensors|schema]..." >&2
  exit 2
fi

for format in "${formats[@]}"; do
  echo "== $format"
  if [[ $format == schema ]]; then
    need_python build
    need_python fuzz
    fuzzer=(.venv/bin/python -m tests.fuzz.schema_fuzzer)
  else
    need_packages "${BUILD_PACKAGES[@]}" clang-16 libclang-rt-16-dev
    cmake -S tests/fuzz -B build/fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++-16 --log-level=WARNING
    build_in build/fuzz "${format}_fuzzer"
    python3 tests/fuzz/write_seeds.py build/fuzz/corpus
    fuzzer=("build/fuzz/${format}_fuzzer")
  fi
  "${fuzzer[@]}" "build/fuzz/corpus/$format" -max_total_time="$seconds" -timeout=25 \
    -artifact_prefix="build/fuzz/$format-" -verbosity=0 -print_funcs=0 -print_final_stats=1
done
