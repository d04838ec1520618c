"""`from_torch`, which starts in program.py. Its modules import PyTorch."""
