"""NumPy's OpenBLAS on one product: openblas.py THREADS M N K."""

import sys

import numpy as np
import numpy.typing as npt
from protocol import median_millis, serve
from threadpoolctl import threadpool_info, threadpool_limits


def pattern(rows: int, columns: int, period: int) -> npt.NDArray[np.float32]:
    return (np.arange(rows * columns) % period / period - 0.5).astype(np.float32).reshape(rows, columns)


def main() -> None:
    threads, m, n, k = map(int, sys.argv[1:])
    if [library["internal_api"] for library in threadpool_info()] != ["openblas"]:
        sys.exit("this NumPy does not use OpenBLAS; install the one from PyPI")
    threadpool_limits(threads)
    x, weight = pattern(m, k, 241), pattern(n, k, 251)
    out = np.empty((m, n), np.float32)

    def time_with(right: npt.NDArray[np.float32]) -> float:
        return median_millis(lambda: np.matmul(x, right, out=out))

    # It gets whichever layout of the weights suits it better.
    best = min(weight.T, np.ascontiguousarray(weight.T), key=time_with)
    serve({"time": lambda _: [time_with(best)], "last-row": lambda _: out[-1].tolist()})


if __name__ == "__main__":
    main()
