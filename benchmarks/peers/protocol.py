"""The peers' side of PythonPeer.java: a line of words comes in, and a line of numbers goes out."""

import statistics
import sys
import time
from collections.abc import Callable, Iterable

TURN_SECONDS = 0.3


def median_millis(call: Callable[[], object]) -> float:
    millis: list[float] = []
    while len(millis) < 3 or sum(millis) < 1000 * TURN_SECONDS:
        start = time.perf_counter()
        call()
        millis.append(1000 * (time.perf_counter() - start))
    return statistics.median(millis)


def serve(answers: dict[str, Callable[[list[int]], Iterable[float]]]) -> None:
    for line in sys.stdin:
        question, *numbers = line.split()
        print(*answers[question]([int(number) for number in numbers]), flush=True)
