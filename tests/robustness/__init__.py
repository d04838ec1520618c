"""Extreme arguments, failing allocations and long runs. See docs/guarantees.md."""

import os

# PyTorch warns of many extreme arguments from C++, past Python's filters.
os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
