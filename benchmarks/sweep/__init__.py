"""Every op of ops.yaml beside PyTorch, over sizes, layouts and dtypes, to find cliffs."""
