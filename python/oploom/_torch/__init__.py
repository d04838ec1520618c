"""`register_with_torch`, and what it shares with the importer. Its modules import PyTorch."""
