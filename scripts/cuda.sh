#!/usr/bin/env bash
# ./dev cuda: compiles the CUDA backend and tests it. See docs/cuda-testing.md.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

usage() {
  cat <<'TEXT'
usage: ./dev cuda [--compile-only] [--packages DIR]
       ./dev cuda --prepare DIR

Compiles the backend with nvcc, then tests it on the GPU if there is one, else on the emulator.

  --compile-only  stop after the checks that need only nvcc
  --prepare DIR   download what a GPU host needs into DIR, and stop
  --packages DIR  install nothing: use a prepared DIR, and the host's python3 with its PyTorch

A relative DIR starts at the root of the repository.
TEXT
}

die() {
  echo "$*" >&2
  exit 1
}

prepare() {
  local folder=$1 development libraries package
  [[ ! -e $folder || -z $(ls -A "$folder") ]] || die "$folder is not empty."
  # The C++ libraries, but for those of the emulator and of the C++ benchmarks.
  mapfile -t development < <(printf '%s\n' "${BUILD_PACKAGES[@]}" | grep -E -- '-dev$' |
    grep -vE 'python|boost|benchmark')
  need_packages "${development[@]}"
  need_python build
  # Each has its shared library in another package, which it needs at exactly its own version.
  mapfile -t libraries < <(dpkg-query -W -f '${Depends}\n' "${development[@]}" |
    grep -oP 'lib[^ ,]*(?<!-dev)(?= \(= )')
  mkdir -p "$folder/debs"
  (cd "$folder/debs" && apt-get download -qq "${development[@]}" "${libraries[@]}")
  for package in "$folder"/debs/*.deb; do dpkg-deb --extract "$package" "$folder/prefix"; done
  rm -r "$folder/debs"
  # Pure Python only, since the host's Python may be another version.
  .venv/bin/python -m pip download --quiet --disable-pip-version-check --dest "$folder/wheels" \
    --platform any --only-binary :all: -r requirements/gpu-host.txt
  echo "Prepared $folder ($(du -sh "$folder" | cut -f1)). On the host: ./dev cuda --packages DIR"
}

# Sets python, build_dir and options for a build from prepared packages.
use_packages() {
  [[ -d $1/prefix && -d $1/wheels ]] || die "$1 was not made by ./dev cuda --prepare."
  python=$(command -v python3)
  build_dir=build/cuda-packages
  options=(-DCMAKE_PREFIX_PATH="$1/prefix/usr" -DOPLOOM_REGENERATE=OFF)
  "$python" -m pip install --quiet --disable-pip-version-check --no-index --no-deps --upgrade \
    --target "$build_dir/site" "$1"/wheels/*.whl
  export PYTHONPATH=$PWD/$build_dir/site${PYTHONPATH:+:$PYTHONPATH}
}

use_this_system() {
  need_packages "${BUILD_PACKAGES[@]}"
  need_python build
  python=$PWD/.venv/bin/python
  build_dir=build/cuda
  options=()
}

# The compute capability of the first GPU, such as 90, or nothing.
gpu_architecture() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    sed -nE '1s/^([0-9]+)\.([0-9])$/\1\2/p' || true
}

build_for_gpu() { build_in "$build_dir" "$@"; }

# After the build, every step runs, and the status says whether all passed.
failed=()
step() {
  local start=$SECONDS
  echo "== $1"
  "${@:2}" || failed+=("$1")
  echo "== $1 took $((SECONDS - start)) s"
}

run_label() {
  ctest --test-dir "$1" --label-regex "^$2\$" --no-tests=error --parallel "$(nproc)" "${@:3}"
}

check_build() {
  run_label "$build_dir" nvcc --output-on-failure &&
    grep 'kernels spill' "$build_dir/Testing/Temporary/LastTest.log"
}

sanitize() {
  # Some tests make calls fail on purpose, and the backend checks every status itself.
  local tool=(compute-sanitizer --tool "$1" --error-exitcode 1 --report-api-errors no)
  local flags=(--device=cuda --gtest_brief=1)
  "${tool[@]}" "$build_dir/tests/cuda/oploom_cuda_tests" "${flags[@]}" &&
    "${tool[@]}" "$build_dir/tests/oploom_op_tests" "${flags[@]}" --gtest_filter='*.Examples'
}

test_on_gpu() {
  [[ -n $packages ]] || need_python test
  build_for_gpu oploom_gpu_suite oploom_python
  export OMP_WAIT_POLICY=passive PYTHONPATH=$PWD/$build_dir/python${PYTHONPATH:+:$PYTHONPATH}
  step "C++ tests" run_label "$build_dir" gpu --output-on-failure
  local tool
  for tool in memcheck racecheck synccheck; do step "compute-sanitizer $tool" sanitize "$tool"; done
  step "parity with PyTorch" "$python" -m pytest -o pythonpath=. tests/parity --device cuda
  unset OMP_WAIT_POLICY
  step benchmarks "$python" -m benchmarks.peers --device cuda
}

test_on_emulator() {
  configure
  build oploom_emulator_suite
  step "C++ tests on the emulator" run_label build/dev emulator --output-on-failure
}

compile_only=false
packages=
while (($# > 0)); do
  case $1,$# in
    --compile-only,*) compile_only=true ;;
    --prepare,2)
      prepare "$(realpath -m "$2")"
      exit
      ;;
    --packages,[2-9])
      packages=$(realpath -m "$2")
      shift
      ;;
    -h,* | --help,*)
      usage
      exit
      ;;
    *)
      usage >&2
      exit 2
      ;;
  esac
  shift
done

command -v nvcc >/dev/null ||
  die "nvcc is not on the PATH. The emulator's tests need no toolkit: ./dev test cpp -L emulator"
if [[ -n $packages ]]; then use_packages "$packages"; else use_this_system; fi
gpu=$(gpu_architecture)

echo "== Compiling for sm_${gpu:-90}"
cmake --preset cuda -B "$build_dir" --log-level=WARNING "${options[@]}" \
  -DPython_EXECUTABLE="$python" -DCMAKE_CUDA_ARCHITECTURES="${gpu:-90}" \
  -DOPLOOM_BUILD_BENCHMARKS=OFF -DOPLOOM_BUILD_EMULATOR=OFF
build_for_gpu oploom_nvcc_suite
step "register spills and loading with no device" check_build

if $compile_only; then
  outcome="No kernel was run."
elif [[ -n $gpu ]]; then
  test_on_gpu
  outcome="The tests ran on $(nvidia-smi --query-gpu=name --format=csv,noheader --id=0)."
elif [[ -n $packages ]]; then
  die "Found no GPU, and prepared packages do not include the emulator's. No kernel was run."
else
  test_on_emulator
  outcome="Found no GPU, so the tests ran on the emulator. Nothing ran on real hardware."
fi

echo "Compiled for sm_${gpu:-90}. $outcome"
((${#failed[@]} == 0)) || die "$(printf 'Failed: %s\n' "${failed[@]}")"
