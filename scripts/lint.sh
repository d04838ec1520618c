#!/usr/bin/env bash
# ./dev lint: every linter runs, and the status says whether all passed. --fix reformats first.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

need_packages "${LINT_PACKAGES[@]}"
configure
need_python lint
need_python test # mypy reads the types of PyTorch and NumPy.

sources() { git ls-files -z --cached --others --exclude-standard -- "$@" ':!generated'; }
cpp_files() { sources '*.h' '*.cc' '*.cu' '*.cuh'; }

if [[ ${1:-} == --fix ]]; then
  cpp_files | xargs -0 clang-format-14 -i
  .venv/bin/ruff format --quiet
  .venv/bin/ruff check --quiet --fix --exit-zero
fi

failed=()
check() {
  echo "== $1"
  "${@:2}" || failed+=("$1")
}
format_cpp() { cpp_files | xargs -0 clang-format-14 --dry-run --Werror; }
check_shell() { sources dev .ci/run '*.sh' scripts/oploom-gen | xargs -0 shellcheck -x; }

check clang-format format_cpp
check "ruff format" .venv/bin/ruff format --check
check "ruff check" .venv/bin/ruff check
check mypy .venv/bin/mypy
check shellcheck check_shell
check clang-tidy .venv/bin/python scripts/tidy.py build/dev

if ((${#failed[@]} > 0)); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
