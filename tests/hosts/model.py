"""A scripted model on loopback, in the four wire formats that the clients speak.

The model plays the script whose name appears as [[name]] in the latest user message that has one.
A step is a text, a [tool, arguments] pair, or an HTTP error status.

Run as a program, it serves one client run: `python model.py PLAN.json` (see `clients.Client.run`).
"""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def messages_events(step, key):
    if isinstance(step, str):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    else:
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": step[0], "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}, "tool_use"
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    yield {"type": "message_stop"}


def chat_events(step, key):
    if isinstance(step, str):
        delta, stop = {"content": step}, "stop"
    else:
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        delta = {"tool_calls": [{"index": 0, "id": f"call_{key}", "type": "function", "function": function}]}
        stop = "tool_calls"
    chunk = {"id": key, "object": "chat.completion.chunk", "created": 1, "model": "m"}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage}


def responses_events(step, key):
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "id": key, "content": [{"type": "output_text", "text": step}]}
    else:
        namespace, _, name = step[0].rpartition("/")
        item = {"type": "function_call", "call_id": f"call_{key}", "name": name, "arguments": json.dumps(step[1])}
        item |= {"namespace": namespace} if namespace else {}
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    yield {"type": "response.created", "response": {"id": key}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": key, "usage": usage}}


def gemini_events(step, key):
    part = {"text": step} if isinstance(step, str) else {"functionCall": {"name": step[0], "args": step[1]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 10, "totalTokenCount": 15}}


def stream(path, step):
    key = uuid.uuid4().hex[:20]
    if path.endswith("/messages"):
        return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in messages_events(step, key))
    if path.endswith("/completions"):
        return "".join(f"data: {json.dumps(e)}\n\n" for e in chat_events(step, key)) + "data: [DONE]\n\n"
    events = responses_events if path.endswith("/responses") else gemini_events
    return "".join(f"data: {json.dumps(e)}\n\n" for e in events(step, key))


def turns_of(request):
    return request.get("messages") or request.get("input") or request.get("contents") or []


class Model(ThreadingHTTPServer):
    def __init__(self, port, scripts):
        super().__init__(("127.0.0.1", port), Handler)
        self.scripts, self.requests = scripts, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, request):
        """The next step. Requests without tools, for titles and summaries, use none up."""
        said = json.dumps([turn for turn in turns_of(request) if turn.get("role") == "user"])
        names = [name for name in re.findall(r"\[\[(\w+)\]\]", said) if name in self.scripts]
        script = names[-1] if names and request.get("tools") else ""
        self.requests.append({"script": script, "body": request})
        return self.scripts[script].pop(0) if self.scripts.get(script) else "ok"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        self.reply(404, "{}")

    def do_POST(self):
        path = self.path.split("?")[0]
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = self.server.answer(request)
        if isinstance(step, int):
            self.reply(step, json.dumps({"type": "error", "error": {"type": "api_error", "message": "scripted"}}))
        elif path.endswith(":generateContent"):
            self.reply(200, json.dumps(next(gemini_events(step, ""))))
        else:
            self.reply(200, stream(path, step), "text/event-stream")


def serve(plan_path):
    """Run the plan's client against its scripts, and put what happened in the plan's place."""
    plan = json.loads(plan_path.read_text())
    if plan["own_network"]:
        raise_loopback()
    model = Model(plan["port"], plan["scripts"])
    output = plan_path.with_suffix(".out")
    with output.open("w") as log:
        client = subprocess.Popen(plan["argv"], stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0)
        try:
            client.wait(plan["timeout"])
        except subprocess.TimeoutExpired:
            os.killpg(client.pid, signal.SIGKILL)
    plan_path.write_text(json.dumps({"code": client.wait(), "output": output.read_text(), "requests": model.requests}))


def raise_loopback():
    import fcntl
    import socket
    import struct

    set_flags, up_loopback_running = 0x8914, 0x49
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up_loopback_running))


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
