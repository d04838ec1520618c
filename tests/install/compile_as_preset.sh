#!/usr/bin/env bash
# A compiler launcher: compile_as_preset.sh SOURCE_ROOT COMMAND...
# ccache knows a source by its path from the working directory, so this moves to where a preset
# would build. The paths in the dependency files are then of no use for a second build.
set -euo pipefail
root=$1
shift
command -v ccache >/dev/null || exec "$@"
words=()
for word in "$@"; do
  [[ ${#words[@]} -gt 0 && ${words[-1]} =~ ^-(o|MF)$ ]] && word=$PWD/$word
  words+=("$word")
done
mkdir -p "$root/build/preset"
cd "$root/build/preset"
CCACHE_BASEDIR=$root exec ccache "${words[@]}"
