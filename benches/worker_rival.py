"""The worker benchmark's Python functions, and its rival: `ProcessPoolExecutor`.

As a program it reads lines such as `empty 1000`, and prints the seconds that one such call takes.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any, Callable, Dict, List, Tuple

import numpy

FLOATS = 1_000_000


def empty() -> None:
    pass


def double(array: Any) -> Any:
    return array * 2


def double_list(values: List[float]) -> Any:
    return double(numpy.array(values)).tolist()


def spin(steps: int) -> int:
    total = 0
    for step in range(steps):
        total += step * step % 7
    return total


def main() -> None:
    array = numpy.arange(FLOATS, dtype=float)
    calls: Dict[str, Tuple[Callable[..., Any], Tuple[Any, ...]]] = {
        "empty": (empty, ()),
        "array": (double, (array,)),
        "list": (double_list, (array.tolist(),)),
    }
    with ProcessPoolExecutor(1) as executor:
        executor.submit(empty).result()
        for line in sys.stdin:
            name, count = line.split()
            function, arguments = calls[name]
            start = time.perf_counter()
            for _ in range(int(count)):
                executor.submit(function, *arguments).result()
            sys.stdout.write(f"{(time.perf_counter() - start) / int(count)}\n")
            sys.stdout.flush()


if __name__ == "__main__":
    main()
