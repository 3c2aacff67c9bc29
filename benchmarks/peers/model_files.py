"""Prints the path of a hub file: model_files.py REPOSITORY NAME.

"exported-N.onnx" and "exported-N-int8.onnx" are made from the weights, for batches of N.
"""

import os
import re
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

MADE_HERE = Path(__file__).resolve().parent.parent / "target/models"


def export_onnx(repository: str, batch: int) -> Path:
    target = MADE_HERE / f"{repository.replace('/', '--')}-{batch}.onnx"
    if not target.exists():
        import torch
        import transformers

        class HiddenStates(torch.nn.Module):
            def __init__(self) -> None:
                super().__init__()
                self.model = transformers.AutoModel.from_pretrained(repository, attn_implementation="eager")

            def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
                states: torch.Tensor = self.model(input_ids=input_ids).last_hidden_state
                return states

        # A fixed shape and no mask leave ONNX Runtime the most to optimize.
        MADE_HERE.mkdir(parents=True, exist_ok=True)
        ids = torch.ones(batch, 128, dtype=torch.long)
        torch.onnx.export(HiddenStates().eval(), (ids,), target, input_names=["input_ids"], dynamo=False)
    return target


def quantize_onnx(source: Path) -> Path:
    target = source.with_suffix(".int8.onnx")
    if not target.exists():
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        from onnxruntime.quantization import quantize_dynamic

        quantize_dynamic(source, target, per_channel=True, reduce_range=True)
    return target


if __name__ == "__main__":
    repository, name = sys.argv[1:]
    if made := re.fullmatch(r"exported-(\d+)(-int8)?\.onnx", name):
        exported = export_onnx(repository, int(made[1]))
        print(quantize_onnx(exported) if made[2] else exported)
    else:
        print(hf_hub_download(repository, name))
