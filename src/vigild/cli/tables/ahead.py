"""Read on while the Detector works."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor


def ahead[T](items: Iterator[T]) -> Generator[T]:
    """Fetch the next two in a thread. Polars and numpy do most of their work without the GIL."""
    with ThreadPoolExecutor(1) as thread:
        coming = [thread.submit(next, items, None) for _ in range(2)]
        while (item := coming.pop(0).result()) is not None:
            coming.append(thread.submit(next, items, None))
            yield item
