"""The code and the links of README.md and docs/. test_code.py says how to cover a new block."""
