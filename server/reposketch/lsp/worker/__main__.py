"""A child process of the language server. It ends when its standard input closes."""

import asyncio
import os
import sys
import threading
from typing import IO

from reposketch.collector import collect_seldom
from reposketch.lsp.child import LAST_SECONDS
from reposketch.lsp.worker.host import Host


async def serve(reader: IO[bytes], writer: IO[bytes]) -> None:
    await Host(reader, writer).channel.closed.wait()
    # For threads that cannot be cancelled, such as a download, when the server is no longer there to kill.
    watchdog = threading.Timer(LAST_SECONDS, os._exit, [0])
    watchdog.daemon = True
    watchdog.start()


def main() -> None:
    collect_seldom()
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # No library and no further child may read or print into the channel.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    asyncio.run(serve(reader, writer))
    sys.stderr.flush()
    os._exit(0)


main()
