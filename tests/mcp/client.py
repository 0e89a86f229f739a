"""Uses a router through the official Python client, and prints what it saw as JSON.

Arguments: `http URL TOKEN`, or `stdio BINARY REPOSITORY`.
"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.extensions.skills.client import SkillsClientExtension
from mcp.types import CallToolResult, ElicitRequestParams, ElicitResult, TextContent


def text_of(result: CallToolResult) -> str:
    return "".join(block.text for block in result.content if isinstance(block, TextContent))


async def main(kind: str, target: str, detail: str) -> dict[str, object]:
    questions: list[str] = []

    async def refuse_then_approve(context: object, params: ElicitRequestParams) -> ElicitResult:
        questions.append(params.message)
        return ElicitResult(action="accept", content={"confirm": len(questions) > 1})

    if kind == "http":
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {detail}"}, trust_env=False, timeout=60)
        transport = streamable_http_client(target, http_client=http)
    else:
        command = StdioServerParameters(command=target, args=["-C", detail, "mcp"], env=dict(os.environ))
        transport = stdio_client(command)

    extensions = [SkillsClientExtension()]
    async with Client(transport, elicitation_callback=refuse_then_approve, extensions=extensions) as client:
        unknown = None
        try:
            await client.call_tool("subtract", {})
        except MCPError as error:
            unknown = error.code
        skills = client.extension(SkillsClientExtension)
        listed = {skill.uri: skill for skill in (await skills.list_skills()).skills}
        # The client checks the file against the digest in the skill's manifest.
        file = await skills.read_file(listed["skill://packing/SKILL.md"], "a list.md")
        colors = {"foreground": "#000000", "background": "#ffffff"}
        return {
            "protocol": client.protocol_version,
            "tools": [tool.name for tool in (await client.list_tools()).tools],
            "sum": (await client.call_tool("math_add", {"a": 2, "b": 3})).structured_content,
            "invalid": text_of(await client.call_tool("math_add", {"a": "two"})),
            "unknown": unknown,
            "payments": [text_of(await client.call_tool("pay", {"sum": 7})) for _ in range(2)],
            "questions": questions,
            "skills": list(listed),
            "file": file.text,
            "contrast": (await client.call_tool("color_contrast", colors)).structured_content,
        }


if __name__ == "__main__":
    print(json.dumps(asyncio.run(main(*sys.argv[1:]))))
