"""Drives zqagent mcp with the official Python client: assistant.py PROGRAM FOLDER."""

import asyncio
import sys

from mcp import ClientSession, StdioServerParameters, stdio_client

SLOW_SEARCH = """params: {a: {value: 5, min: 2, max: 101}, b: {value: 5, min: 2, max: 101}}
weight: 'sma(close, a) > sma(close, b) ? 1 : 0.5'"""


async def main(program, folder):
    server = StdioServerParameters(command=program, args=["mcp", "--dir", folder])
    candles = [{"symbol": "WETH", "file": "eth.csv"}]
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        await session.call_tool("write_strategy", {"file": "slow.yaml", "text": SLOW_SEARCH})

        under_way = asyncio.Event()

        async def on_progress(*_):
            under_way.set()

        arguments = {"strategy": "slow.yaml", "candles": candles, "max_settings": 10000}
        search = asyncio.create_task(session.call_tool("tune", arguments, progress_callback=on_progress))
        await under_way.wait()
        search.cancel()

        result = await session.call_tool("backtest", {"strategy": "pullback", "candles": candles})
        print(result.content[0].text)


asyncio.run(main(*sys.argv[1:]))
