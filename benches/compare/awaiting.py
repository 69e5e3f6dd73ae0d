"""The Python side of a round trip. Both contestants run this in `__main__`."""

import asyncio
import threading
from typing import Awaitable, Callable


async def echo(value: int) -> int:
    return value


def drive(make: Callable[[], Awaitable[int]], count: int) -> int:
    async def main() -> int:
        for _ in range(count):
            result = await make()
        return result

    return asyncio.run(main())


def start_loop() -> asyncio.AbstractEventLoop:
    """For PyO3, which has no loop of its own."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
