#!/usr/bin/env bash
# under_qemu.sh PROGRAM [FLAG]...: runs a test program with the emulator that $OPLOOM_QEMU names.
# A death test starts its own argv[0] again, with flags only. qemu does not follow an exec, so the
# program is given this script as that name.
set -euo pipefail

if [[ $1 != --* ]]; then
  export OPLOOM_QEMU_PROGRAM=$1
  shift
fi
exec "$OPLOOM_QEMU" -0 "$(realpath "$0")" "$OPLOOM_QEMU_PROGRAM" "$@"
