"""The models, and the files from which each engine loads them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

EXPORTS = Path(__file__).parents[2] / "build/models"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Model:
    name: str
    hub_name: str
    kind: Literal["encoder", "decoder", "timm", "image", "speech"]
    shape: tuple[int, ...]  # Of the input.
    has_any_length: bool = False  # Then `shape` is only that of the example.

    @property
    def folder(self) -> Path:
        return EXPORTS / re.sub(r"\W", "_", self.name)


IMAGE = (1, 3, 224, 224)
TEXT = (
    Model("minilm 1x16", MINILM, "encoder", (1, 16)),
    Model("minilm 8x128", MINILM, "encoder", (8, 128)),
    Model("bert-base 1x128", "google-bert/bert-base-uncased", "encoder", (1, 128)),
    Model("distilgpt2 1x64", "distilbert/distilgpt2", "decoder", (1, 64)),
    Model("smollm2 1x64", "HuggingFaceTB/SmolLM2-135M-Instruct", "decoder", (1, 64)),
)
VISION_AND_SPEECH = (
    Model("resnet18", "resnet18.a1_in1k", "timm", IMAGE),
    Model("resnet50", "resnet50.a1_in1k", "timm", IMAGE),
    # With no tag, timm gives it random weights.
    Model("mobilenetv3", "mobilenetv3_large_100", "timm", IMAGE),
    Model("vit-base", "google/vit-base-patch16-224", "image", IMAGE),
    Model("whisper-tiny encoder", "openai/whisper-tiny", "speech", (1, 80, 3000)),
)
OTHER_FAMILIES = (
    Model("t5-small encoder 1x128", "google-t5/t5-small", "encoder", (1, 128)),
    Model("mpnet 1x128", "sentence-transformers/all-mpnet-base-v2", "encoder", (1, 128)),
    Model("convnext-tiny", "convnext_tiny", "timm", IMAGE),
    Model("swin-tiny", "swin_tiny_patch4_window7_224", "timm", IMAGE),
    Model("efficientnet-b0", "efficientnet_b0", "timm", IMAGE),
)
MODELS = (*TEXT, *VISION_AND_SPEECH, *OTHER_FAMILIES)
ANY_LENGTH = Model("minilm 1xn", MINILM, "encoder", (1, 16), has_any_length=True)
