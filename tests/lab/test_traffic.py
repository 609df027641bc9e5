import asyncio
from contextlib import closing, suppress

import pytest

from lab.traffic import REQUEST, session


@pytest.mark.parametrize("turns", range(20, 32))
async def test_a_transfer_stops_at_whatever_moment_it_is_cancelled(turns):
    async def answer(reader, writer):
        with closing(writer), suppress(OSError, EOFError):
            while True:
                writer.write(bytes(*REQUEST.unpack(await reader.readexactly(REQUEST.size))))

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        transfer = asyncio.create_task(session("127.0.0.1", requests=50, size=100, port=port))
        for _ in range(turns):
            await asyncio.sleep(0)
        transfer.cancel()
        await asyncio.wait([transfer])
    assert transfer.cancelled()
