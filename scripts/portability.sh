#!/usr/bin/env bash
# ./dev portability: the C++ tests with another compiler, and on other CPUs. For Debian 12 on x86-64.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

usage() {
  cat <<'TEXT'
usage: ./dev portability [clang|x86-64|aarch64] [CTEST ARGUMENTS]

  clang    build everything with Clang 22, fail on a warning, and run the C++ tests
  x86-64   run the C++ tests of the ordinary build under qemu, on a CPU without AVX
  aarch64  cross-compile, check that the loops use NEON, and run the C++ tests under qemu

With no argument, all three.
TEXT
}

# unpack FOLDER ARCHITECTURE PACKAGE...: for packages whose installation would remove others that
# the project needs. apt keeps its lists in the folder, so the system's stay as they are.
unpack() {
  local folder=$1 package
  [[ $(cat "$folder/packages" 2>/dev/null) != "${*:2}" ]] || return 0
  echo "Unpacking ${*:3} into $folder"
  rm -rf "$folder"
  mkdir -p "$folder/apt/lists/partial"
  local apt=(apt-get -qq -o "APT::Architecture=$2" -o "APT::Architectures=$2"
    -o "Dir::State=$folder/apt" -o Dir::State::status=/dev/null -o "Dir::Cache=$folder/apt"
    -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  (cd "$folder/apt" && "${apt[@]}" download "${@:3}")
  for package in "$folder"/apt/*.deb; do dpkg-deb --extract "$package" "$folder"; done
  rm -r "$folder/apt"
  echo "${*:2}" >"$folder/packages"
}

run_tests() { ctest --test-dir "$1" --output-on-failure --no-tests=error -j "$(nproc)" "${@:2}"; }

# qemu, from 7.2 to 10.2 at least, fails an assertion of its own when a program forks while it has
# other threads, and the child starts threads. Failing each allocation of each op would take half an
# hour, and is the same on every CPU.
run_under_qemu() { GTEST_FILTER='-Fork.*:OpAllocations.*' run_tests "$@"; }

check_clang() {
  need_packages clang-22
  cmake --preset dev -B build/clang --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-22 \
    -DOPLOOM_WARNINGS_AS_ERRORS=ON
  build_in build/clang all
  run_tests build/clang "$@"
}

check_x86_64() {
  need_packages qemu-user
  cmake --preset nehalem --log-level=WARNING
  build_in build/nehalem all
  OPLOOM_QEMU=qemu-x86_64 QEMU_CPU=Nehalem run_under_qemu build/nehalem "$@"
}

# Each file of generated loops must compute on whole registers, and SLEEF's must be called.
check_neon() {
  local objects=(build/aarch64/CMakeFiles/oploom_baseline.dir/generated/cpu/*.o) object count
  for object in "${objects[@]}"; do
    count=$(aarch64-linux-gnu-objdump -d "$object" | grep -cP '\tf(add|mul)\tv\d+\.(4s|2d)' || true)
    echo "${object##*/} has $count NEON sums and products"
    ((count > 0))
  done
  aarch64-linux-gnu-nm --undefined-only "${objects[@]}" | grep 'Sleef_.*advsimd' >/dev/null
}

check_aarch64() {
  need_packages qemu-user g++-aarch64-linux-gnu
  local root=$PWD/build/aarch64-libraries
  unpack "$root" arm64 libfmt-dev libfmt9 nlohmann-json3-dev libyaml-cpp-dev libyaml-cpp0.7 \
    libgtest-dev libgmock-dev libsleef-dev libsleef3 libxxhash-dev
  cmake --preset aarch64 --log-level=WARNING
  build_in build/aarch64 all
  check_neon
  OPLOOM_QEMU=qemu-aarch64 QEMU_CPU=cortex-a72 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu \
    QEMU_SET_ENV=LD_LIBRARY_PATH=$root/usr/lib/aarch64-linux-gnu run_under_qemu build/aarch64 "$@"
}

case ${1:-} in
  clang | x86-64 | aarch64) checks=("$1") ;;
  "") checks=(clang x86-64 aarch64) ;;
  -h | --help)
    usage
    exit
    ;;
  *)
    usage >&2
    exit 2
    ;;
esac

configure
for check in "${checks[@]}"; do
  echo "== $check"
  "check_${check/-/_}" "${@:2}"
done
