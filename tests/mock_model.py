"""A scripted model on loopback that speaks each client's protocol, and keeps what it is sent.

Each request takes the next step. After a "subagent" step, the steps up to the next "say" go to the subagent.
That step's value is the subagent's type for Claude Code, and a lowercase task name for Codex.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUBAGENT_TASK = "SUBAGENT-TASK"
SUMMARY = "The synopsis."


def written(step):
    """The one line that a "write" step writes, or that an "edit" step puts in the place of the line `x`."""
    return f"{step[2] if len(step) > 2 else 'x'}\n"


def claude_events(step, number):
    match step[:2]:
        case ("say", text):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
        case (kind, value):
            name, given = {
                "read": ("Read", {"file_path": value}),
                "write": ("Write", {"file_path": value, "content": written(step)}),
                "edit": ("Edit", {"file_path": value, "old_string": "x\n", "new_string": written(step)}),
                "shell": ("Bash", {"command": value}),
                "skill": ("Skill", {"skill": value}),
                "mcp": ("mcp__rulefold__pack", {"refs": [value]}),
                "subagent": (
                    "Agent",
                    {"subagent_type": value, "description": "Do", "prompt": SUBAGENT_TASK, "run_in_background": False},
                ),
            }[kind]
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "end_turn" if step[0] == "say" else "tool_use"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def codex_events(step, number):
    response = {"id": f"r{number}", "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        *({"type": "response.output_item.done", "item": item} for item in codex_items(step, number)),
        {"type": "response.completed", "response": response},
    ]


def codex_items(step, number):
    kind, value = step[:2]
    if kind == "say":
        content = [{"type": "output_text", "text": value}]
        return [{"type": "message", "role": "assistant", "id": f"m{number}", "content": content}]
    if kind in ("write", "edit"):
        action = f"Add File: {value}" if kind == "write" else f"Update File: {value}\n@@\n-x"
        patch = f"*** Begin Patch\n*** {action}\n+{written(step)}*** End Patch\n"
        return [{"type": "custom_tool_call", "call_id": f"c{number}", "name": "apply_patch", "input": patch}]
    if kind == "mcp":  # Codex offers MCP tools only to the JavaScript that its `exec` tool runs
        script = f"text(await tools.mcp__rulefold__pack({json.dumps({'refs': [value]})}))"
        return [{"type": "custom_tool_call", "call_id": f"c{number}", "name": "exec", "input": script}]
    if kind == "script":
        return [{"type": "custom_tool_call", "call_id": f"c{number}", "name": "exec", "input": value}]
    if kind == "subagent":  # the parent waits, so that only the subagent asks for the next steps
        call = {"type": "function_call", "namespace": "collaboration"}
        task = json.dumps({"task_name": value, "message": SUBAGENT_TASK, "fork_turns": "none"})
        return [
            {**call, "call_id": f"c{number}", "name": "spawn_agent", "arguments": task},
            {**call, "call_id": f"w{number}", "name": "wait_agent", "arguments": "{}"},
        ]
    arguments = json.dumps({"cmd": f"cat {value}" if kind == "read" else value})
    return [{"type": "function_call", "call_id": f"c{number}", "name": "exec_command", "arguments": arguments}]


def gemini_events(step, _number):
    kind, value = step[:2]
    name, arguments = {
        "say": ("", {}),
        "read": ("read_file", {"file_path": value}),
        "write": ("write_file", {"file_path": value, "content": written(step)}),
        "edit": (
            "replace",
            {"file_path": value, "old_string": "x\n", "new_string": written(step), "instruction": "Do."},
        ),
        "shell": ("run_shell_command", {"command": value}),
        "mcp": ("mcp_rulefold_pack", {"refs": [value]}),
    }[kind]
    part = {"functionCall": {"name": name, "args": arguments}} if name else {"text": value}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2}}]


def opencode_events(step, number):
    kind, value = step[:2]
    calls = {
        "read": ("read", {"filePath": value}),
        "write": ("write", {"filePath": value, "content": written(step)}),
        "edit": ("edit", {"filePath": value, "oldString": "x\n", "newString": written(step)}),
        "shell": ("bash", {"command": value, "description": "Do."}),
        "mcp": ("rulefold_pack", {"refs": [value]}),
    }
    return chat_text(value) if kind == "say" else chat_tool_call(*calls[kind], number)


def qwen_events(step, number):
    kind, value = step[:2]
    calls = {
        "read": ("read_file", {"file_path": value}),
        "write": ("write_file", {"file_path": value, "content": written(step)}),
        "edit": ("edit", {"file_path": value, "old_string": "x\n", "new_string": written(step)}),
        "shell": ("run_shell_command", {"command": value}),
        "mcp": ("mcp__rulefold__pack", {"refs": [value]}),
    }
    return chat_text(value) if kind == "say" else chat_tool_call(*calls[kind], number)


def copilot_events(step, number):
    kind, value = step[:2]
    calls = {
        "read": ("view", {"path": value}),
        "write": ("create", {"path": value, "file_text": written(step)}),
        "edit": ("edit", {"path": value, "old_str": "x\n", "new_str": written(step)}),
        "shell": ("bash", {"command": value, "description": "Do."}),
        "mcp": ("rulefold-pack", {"refs": [value]}),
    }
    return chat_text(value) if kind == "say" else chat_tool_call(*calls[kind], number)


def chat_text(text):
    return chat_chunks({"content": text}, "stop")


def chat_tool_call(name, arguments, number):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
    return chat_chunks({"tool_calls": [call]}, "tool_calls")


def chat_chunks(delta, finish_reason):
    """One answer in OpenAI's chat completions protocol."""
    chunk = {"id": "chat", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}], "usage": usage},
    ]


EVENTS = {
    "claude": claude_events,
    "codex": codex_events,
    "gemini": gemini_events,
    "opencode": opencode_events,
    "qwen": qwen_events,
    "copilot": copilot_events,
}


class MockModel(ThreadingHTTPServer):
    def __init__(self, agent, steps, observe):
        """`observe` is called at each request, to see the project as it is at that moment."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.events = EVENTS[agent]
        self.steps, self.observe = list(steps), observe
        self.requests, self.observations = [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model, body = self.server, self.rfile.read(int(self.headers["Content-Length"])).decode()
        step = ("say", "Done.")
        if "count" not in self.path.lower() and '"tools":' in body:  # side requests offer no tools
            model.requests.append(body)
            model.observations.append(model.observe())
            step = model.steps.pop(0) if model.steps else step
        self.send_response(200)
        if self.path.endswith(":generateContent"):  # Gemini asks for a summary without a stream
            self.end_headers()
            self.wfile.write(json.dumps(model.events(("say", SUMMARY), 0)[0]).encode())
            return
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in model.events(step, len(model.requests)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass
