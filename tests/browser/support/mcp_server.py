"""A real MCP server with made-up tools, for the browser tests. It listens on loopback at $PORT."""

import os
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import MCPServer
from pydantic import Field
from starlette.middleware.cors import CORSMiddleware

server = MCPServer("forecasts")


@server.tool()
def get_weather(city: Annotated[str, Field(description="The city.", json_schema_extra={"x-mcp-header": "City"})]) -> dict[str, str]:
    """Gives the weather in a city. The server refuses a call whose header and argument differ."""
    return {"city": city, "sky": "clear"}


@server.tool(name="tides.next")
def next_tide() -> str:
    """Fails every time."""
    raise ValueError("The gauge is offline.")


app = CORSMiddleware(
    server.streamable_http_app(),
    allow_origin_regex=r"http://(127\.0\.0\.1|localhost):\d+",
    allow_methods=["*"],
    allow_headers=["*"],
    expose_headers=["Mcp-Session-Id"],
)
uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PORT"]), log_level="warning")
