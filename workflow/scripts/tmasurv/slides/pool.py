"""Reading on several threads. OpenSlide, Pillow and the networks all release the interpreter lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `Executor.map`, but only a little ahead of the consumer, so that a slide is never in memory whole."""
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 3 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def progress(label: str, total: int, unit: str) -> tqdm:
    """A line every 20 seconds, with the time left. Jobs share a terminal, so no bar redraws itself."""
    line = "{desc}: {n_fmt} of {total_fmt} {unit}, {remaining} left\n"
    return tqdm(desc=label, total=total, unit=unit, bar_format=line, mininterval=20, maxinterval=60, delay=20)
