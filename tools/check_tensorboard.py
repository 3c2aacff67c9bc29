"""Reads the training lesson's event file with TensorBoard itself, and compares it with the JSON Lines beside it."""

import json
import struct
import sys
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


def as_float32(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def main(logs: Path) -> None:
    events = [json.loads(line) for line in (logs / "events.jsonl").read_text().splitlines()]
    expected = {
        "loss": [(e["step"], e["value"]) for e in events if e.get("key") == "loss"],
        "time_ms/forward": [(e["step"], e["duration_nanos"] / 1e6) for e in events if e.get("label") == "forward"],
    }
    reader = EventAccumulator(str(logs), size_guidance={"scalars": 0}).Reload()
    for tag, points in expected.items():
        read = [(scalar.step, scalar.value) for scalar in reader.Scalars(tag)]
        if not points or read != [(step, as_float32(value)) for step, value in points]:
            sys.exit(f"TensorBoard read {len(read)} points of {tag}, which differ from the {len(points)} recorded")
        print(f"TensorBoard read all {len(read)} points of {tag}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
