"""Run one stage of a camera's work in a thread of its own, a bounded distance ahead of the next."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable


def ahead[T](items: Iterable[T], depth: int, shed: Callable[[deque[T]], None] | None = None) -> Generator[T]:
    """It starts at once. When `depth` items wait it waits too; or, given `shed`, has that make room and goes on."""
    waiting: deque[T] = deque()
    changed = threading.Condition()
    endings: list[BaseException | None] = []

    def produce() -> None:
        ending = None
        try:
            for item in items:
                with changed:
                    if shed and len(waiting) >= depth:
                        shed(waiting)
                    changed.wait_for(lambda: shed or len(waiting) < depth or endings)
                    if endings:
                        break
                    waiting.append(item)
                    changed.notify()
        except BaseException as error:
            ending = error
        with changed:
            endings.append(ending)
            changed.notify()

    def consume() -> Generator[T]:
        try:
            while True:
                with changed:
                    changed.wait_for(lambda: waiting or endings)
                    if not waiting:
                        break
                    item = waiting.popleft()
                    changed.notify()
                yield item
            if endings[0]:
                raise endings[0]
        finally:
            with changed:
                endings.append(None)
                changed.notify()

    threading.Thread(target=produce, daemon=True).start()
    return consume()
