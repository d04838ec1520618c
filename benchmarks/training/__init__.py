"""A training step in oploom and in eager PyTorch."""
