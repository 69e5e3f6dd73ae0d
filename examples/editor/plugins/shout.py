"""Put the lines in capitals, asking a slow service about all of them at once."""

import asyncio

from editor import Document


async def ask_service(line: str) -> str:
    await asyncio.sleep(0.01)
    return line.upper()


async def run(document: Document) -> None:
    document.lines = await asyncio.gather(*map(ask_service, document.lines))
