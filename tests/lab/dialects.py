"""The vendors' model APIs. Each dialect reads a request, and streams a step as server-sent events."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from typing import NamedTuple
from uuid import uuid4

from tests.lab import refusals
from tests.lab.script import Input, Json, Quota, Request, Step


class Dialect(NamedTuple):
    read: Callable[[Json], Request]
    stream: Callable[[Step, Json], Iterator[Json]]
    last: str = ""
    # Otherwise only the first event is sent, as plain JSON. That is all of a side answer.
    streamed: bool = True
    refuse: Callable[[Quota], refusals.Refusal] = refusals.openai

    def events(self, step: Step, body: Json) -> Iterator[str]:
        for event in self.stream(step, body):
            name = f"event: {event['type']}\n" if "type" in event else ""
            yield f"{name}data: {json.dumps(event)}\n\n"
        yield self.last


def texts(content: str | list[Json]) -> list[str]:
    return [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]


def trailing(items: list[Json], is_input: Callable[[Json], bool]) -> list[Json]:
    return list(takewhile(is_input, reversed(items)))[::-1]


CLAUDE_ADDITIONS = re.compile(
    r"<system-reminder>.*?</system-reminder>\n*|\A\[Request interrupted by user.*?\]\n*", re.S
)
CLAUDE_PASTE = re.compile(r"\n*<pasted_content[^>]*>\n(.*?)\n</pasted_content[^>]*>\n*", re.S)


def read_messages(body: Json) -> Request:
    inputs = []
    for message in trailing(body["messages"], lambda message: message["role"] != "assistant"):
        if message["role"] != "user":
            continue
        content = message["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "tool_result":
                result = "\n".join(texts(block.get("content", "")))
                inputs.append(Input("tool_result", CLAUDE_ADDITIONS.sub("", result)))
            elif typed := CLAUDE_ADDITIONS.sub("", block.get("text", "")):
                inputs.append(Input("prompt", CLAUDE_PASTE.sub(r"\1", typed)))
    return Request("claude", inputs, [tool["name"] for tool in body.get("tools", [])], body)


def stream_messages(step: Step, body: Json) -> Iterator[Json]:
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": body["model"]}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    step.pause("before")
    if step.text:
        yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
        for line in step.text.splitlines(keepends=True):
            yield {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": line}}
    step.pause("after")
    if step.text:
        yield {"type": "content_block_stop", "index": 0}
    if step.tool:
        index = 1 if step.text else 0
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": step.tool.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.tool.arguments)}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if step.tool else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


CODEX_ADDITIONS = re.compile(r"<(environment_context|turn_aborted|user_instructions)>|# AGENTS\.md instructions")


def read_responses(body: Json) -> Request:
    def is_input(item: Json) -> bool:
        return item.get("role") != "assistant" and not item.get("type", "").endswith("_call")

    inputs = []
    for item in trailing(body["input"], is_input):
        if "output" in item:
            inputs.append(Input("tool_result", "\n".join(texts(item["output"]))))
        elif item.get("role") == "user":
            inputs += [Input("prompt", text) for text in texts(item["content"]) if not CODEX_ADDITIONS.match(text)]
    offered = [tool for holder in [body, *body["input"]] for tool in holder.get("tools") or []]
    return Request("codex", inputs, list(tool_names(offered)), body)


def tool_names(tools: list[Json], prefix: str = "") -> Iterator[str]:
    """Flatten namespaces, so that an MCP tool is `mcp__SERVER__TOOL` in both dialects."""
    for tool in tools:
        if tool["type"] == "namespace":
            yield from tool_names(tool["tools"], f"{tool['name']}__" if tool["name"].startswith("mcp__") else "")
        else:
            yield prefix + tool.get("name", tool["type"])


def stream_responses(step: Step, body: Json) -> Iterator[Json]:
    response = {"id": f"resp_{uuid4().hex}", "model": body["model"]}
    message = {"type": "message", "id": f"msg_{uuid4().hex}", "role": "assistant", "content": []}
    yield {"type": "response.created", "response": response}
    step.pause("before")
    if step.text:
        yield {"type": "response.output_item.added", "output_index": 0, "item": message}
        for line in step.text.splitlines(keepends=True):
            place = {"item_id": message["id"], "output_index": 0, "content_index": 0}
            yield {"type": "response.output_text.delta", **place, "delta": line}
    step.pause("after")
    if step.text:
        content = [{"type": "output_text", "text": step.text}]
        yield {"type": "response.output_item.done", "output_index": 0, "item": {**message, "content": content}}
    if step.tool:
        call = {"call_id": f"call_{uuid4().hex}", "name": step.tool.name, "namespace": step.tool.namespace}
        if step.tool.source is None:
            call |= {"type": "function_call", "arguments": json.dumps(step.tool.arguments)}
        else:
            call |= {"type": "custom_tool_call", "input": step.tool.source}
        yield {"type": "response.output_item.done", "output_index": 1 if step.text else 0, "item": call}
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


CHAT_ADDITIONS = re.compile(
    r"<(system-reminder|session_context|hook_context|current_datetime|qwen:[\w-]+)>.*?</\1>\n*", re.S
)


def prompts(parts: list[str]) -> list[Input]:
    return [Input("prompt", text) for part in parts if (text := CHAT_ADDITIONS.sub("", part)).strip()]


def read_chat(agent: str, body: Json) -> Request:
    inputs = []
    for message in trailing(body["messages"], lambda message: message["role"] != "assistant"):
        if message["role"] == "tool":
            inputs.append(Input("tool_result", "\n".join(texts(message["content"]))))
        elif message["role"] == "user":
            inputs += prompts(texts(message["content"]))
    # Grok offers its tools even when it only wants a summary, and asks for a title by a tool of that name.
    tools = [tool[tool["type"]]["name"] for tool in body.get("tools") or []] if inputs else []
    return Request(agent, inputs, [] if tools == ["session_title"] else tools, body)


def stream_chat(step: Step, body: Json) -> Iterator[Json]:
    head = {"id": f"chat_{uuid4().hex}", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}

    def chunk(delta: Json, finish: str | None = None) -> Json:
        return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant"})
    step.pause("before")
    for line in step.text.splitlines(keepends=True):
        yield chunk({"content": line})
    step.pause("after")
    for index, tool in enumerate([step.tool, *step.tool.along] if step.tool else []):
        function = {"name": tool.name, "arguments": json.dumps(tool.arguments)}
        call = {"index": index, "id": f"call_{uuid4().hex}", "type": "function", "function": function}
        yield chunk({"tool_calls": [call]})
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    yield {**chunk({}, "tool_calls" if step.tool else "stop"), "usage": usage}


def read_contents(model: str, body: Json) -> Request:
    inputs = []
    for content in trailing(body["contents"], lambda content: content["role"] != "model"):
        for part in content["parts"]:
            if result := part.get("functionResponse"):
                inputs.append(Input("tool_result", "\n".join(map(str, result["response"].values()))))
            else:
                inputs += prompts(texts([part]))
    tools = [function["name"] for tool in body.get("tools", []) for function in tool.get("functionDeclarations", [])]
    return Request("gemini", inputs, tools, body | {"model": model})


def stream_contents(step: Step, body: Json) -> Iterator[Json]:
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15}

    def chunk(part: Json, **rest: str) -> Json:
        return {"candidates": [{"content": {"role": "model", "parts": [part]}, **rest}], "usageMetadata": usage}

    step.pause("before")
    for line in step.text.splitlines(keepends=True):
        yield chunk({"text": line})
    step.pause("after")
    last = {"functionCall": {"name": step.tool.name, "args": step.tool.arguments}} if step.tool else {"text": ""}
    yield chunk(last, finishReason="STOP")


def dialect_at(path: str) -> Dialect | None:
    if path == "/v1/messages":
        return Dialect(read_messages, stream_messages, refuse=refusals.anthropic)
    if path == "/v1/responses":
        return Dialect(read_responses, stream_responses)
    if path.endswith("/v1/chat/completions"):
        return Dialect(partial(read_chat, path.split("/")[1]), stream_chat, last="data: [DONE]\n\n")
    if call := re.search(r"/([^/]+):(streamG|g)enerateContent$", path):
        return Dialect(
            partial(read_contents, call[1]), stream_contents, streamed=call[2] != "g", refuse=refusals.google
        )
    return None
