"""The echo skill on the official MCP SDK at its quickest: no session, no stream, no log. It takes a port."""

import sys
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field

server = MCPServer("echo", log_level="ERROR")


class Echo(BaseModel):
    text: str
    length: int = Field(ge=0)


@server.tool()
async def echo(
    text: Annotated[str, Field(min_length=1, max_length=1000)], times: Annotated[int, Field(ge=1, le=10)] = 1
) -> Echo:
    """Repeats a text."""
    return Echo(text=text * times, length=len(text) * times)


app = server.streamable_http_app(json_response=True, stateless_http=True)
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), access_log=False, log_level="warning")
