"""Exports a sentence embedding model to a folder, for embed.cc to run with no PyTorch."""

import argparse
from pathlib import Path

import torch
from torch.export import Dim
from transformers import AutoModel, AutoTokenizer

import oploom as ol

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class Embedder(torch.nn.Module):
    """The mean of a sentence's token vectors, scaled to length 1."""

    def __init__(self, encoder: torch.nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        tokens = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return torch.nn.functional.normalize((tokens * mask.unsqueeze(-1)).sum(1), dim=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for graph.yaml, its weights and vocab.txt")
    parser.add_argument("--model", default=MODEL, help="its name on Hugging Face, or its folder")
    options = parser.parse_args()

    encoder = AutoModel.from_pretrained(options.model)
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    example = tokenizer(["An example.", "A longer example."], padding=True, return_tensors="pt")
    dims = {0: Dim("batch"), 1: Dim("length", max=encoder.config.max_position_embeddings)}
    program = torch.export.export(
        Embedder(encoder).eval(),
        (example["input_ids"], example["attention_mask"]),
        dynamic_shapes=(dims, dims),
    )
    ol.runtime.from_torch(program).save(options.folder / "graph.yaml")

    ids = tokenizer.get_vocab()
    lines = (f"{token}\n" for token in sorted(ids, key=ids.__getitem__))
    (options.folder / "vocab.txt").write_text("".join(lines), encoding="utf-8")
    print(f"Saved {options.model} in {options.folder}")


if __name__ == "__main__":
    main()
