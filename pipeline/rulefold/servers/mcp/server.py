"""Serve the tools to one client, over standard input and output."""

from functools import partial
from importlib.metadata import version
from typing import Any

import anyio
import msgspec
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from rulefold.base.diagnostics import RulefoldError
from rulefold.servers.mcp.history_tools import HISTORY_INSTRUCTIONS, history_tools
from rulefold.servers.mcp.registry_tools import REGISTRY_INSTRUCTIONS, registry_tools
from rulefold.servers.mcp.rule_tools import RULE_INSTRUCTIONS, RULE_TOOLS
from rulefold.servers.mcp.session import Session
from rulefold.servers.mcp.tool import Tool, ToolEffect, schema_of

# The protocol takes a tool without hints for one that writes, and destructively. Saying so would only cost tokens.
_HINTS: dict[ToolEffect, types.ToolAnnotations | None] = {
    "reads": types.ToolAnnotations(read_only_hint=True),
    "overwrites": None,
}


def serve(session: Session) -> None:
    """Answer the client's calls until it closes the connection."""
    of_the_registry = registry_tools(session)
    of_the_archive = history_tools(session)
    tools = {tool.name: tool for tool in (*RULE_TOOLS, *of_the_registry, *of_the_archive)}
    instructions = RULE_INSTRUCTIONS
    if of_the_registry:
        instructions += f" {REGISTRY_INSTRUCTIONS}"
    if of_the_archive:
        instructions += f" {HISTORY_INSTRUCTIONS}"
    one_at_a_time = anyio.CapacityLimiter(1)  # the stemmer is not safe between threads

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        listed = [
            types.Tool(
                name=name, description=tool.__doc__, input_schema=schema_of(tool), annotations=_HINTS[tool.effect]
            )
            for name, tool in tools.items()
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(_context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in tools:
            return _result(f"There is no tool `{params.name}`.", is_error=True)
        answer = partial(_answer, tools[params.name], params.arguments or {}, session)
        return await anyio.to_thread.run_sync(answer, limiter=one_at_a_time)

    async def run() -> None:
        server = Server(
            "rulefold",
            version=version("rulefold"),
            instructions=instructions,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def _answer(tool: type[Tool], arguments: dict[str, Any], session: Session) -> types.CallToolResult:
    """Run one call. A notice goes into the text, since that is all that an agent sees."""
    session.notices.clear()
    try:
        text, is_error = msgspec.convert(arguments, tool).run(session), False
    except (RulefoldError, msgspec.ValidationError, OSError) as error:
        text, is_error = str(error), True
    notices = [f"Tell the user: {notice}." for notice in dict.fromkeys(session.notices)]
    return _result("\n\n".join([*notices, text]), is_error)


def _result(text: str, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)
