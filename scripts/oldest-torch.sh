#!/usr/bin/env bash
# ./dev oldest-torch: tests the importer, the registered ops and the sharing of memory with the
# oldest PyTorch that oploom supports. The parity tests stay out: their reference is the newest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

venv=build/oldest-torch/venv
configure
build oploom_python sampler planted oploom-run oploom_embed oploom_digits
# From the Python that the module was built for.
[[ -x $venv/bin/pip ]] || .venv/bin/python -m venv "$venv"
"$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r requirements/oldest-torch.txt
"$venv/bin/python" -m pytest tests/torch_ops tests/runtime/python tests/python/test_dlpack.py "$@"
