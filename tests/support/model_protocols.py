"""The two wire formats of the scripted model.

Each reads a request into `(messages, tools)`, and writes a reply as an error, as one document,
or as two lists of server-sent events: the content, and the ending.
"""

import json
import re


def _words(text):
    return re.findall(r"\s*\S+|\s+", text)


def _text_of(content):
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if block["type"] == "text")
    return content or ""


def _json_of(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


class ChatCompletions:
    name = "openai"

    @staticmethod
    def read(body):
        messages = [
            (message["role"].replace("developer", "system"), _text_of(message.get("content")))
            for message in body["messages"]
        ]
        tools = {tool["function"]["name"]: tool["function"] for tool in body.get("tools", [])}
        return messages, tools

    @staticmethod
    def error(reply):
        return {"error": {"message": reply.text, "type": "error", "code": None}}

    @classmethod
    def whole(cls, reply, model):
        message = {"role": "assistant", "content": reply.text or None}
        if reply.thinking:
            message["reasoning_content"] = reply.thinking
        if reply.calls:
            message["tool_calls"] = [cls._call(call) for call in reply.calls]
        choice = {"index": 0, "message": message, "finish_reason": cls._finish(reply)}
        return cls._envelope("chat.completion", model, [choice], cls._usage(reply))

    @classmethod
    def events(cls, reply, model):
        def event(choices, usage=None):
            chunk = cls._envelope("chat.completion.chunk", model, choices, usage)
            return f"data: {json.dumps(chunk)}\n\n"

        deltas = [
            {"role": "assistant"},
            *({"reasoning_content": word} for word in _words(reply.thinking)),
            *({"content": word} for word in _words(reply.text)),
            *({"tool_calls": [{"index": n, **cls._call(c)}]} for n, c in enumerate(reply.calls)),
        ]
        content = [event([{"index": 0, "delta": each, "finish_reason": None}]) for each in deltas]
        last = event([{"index": 0, "delta": {}, "finish_reason": cls._finish(reply)}])
        return content, [last, event([], cls._usage(reply)), "data: [DONE]\n\n"]

    @staticmethod
    def _envelope(kind, model, choices, usage):
        head = {"id": "chatcmpl-1", "object": kind, "created": 1_800_000_000, "model": model}
        return {**head, "choices": choices, "usage": usage}

    @staticmethod
    def _call(call):
        function = {"name": call.name, "arguments": _json_of(call.arguments)}
        return {"id": call.id, "type": "function", "function": function}

    @staticmethod
    def _finish(reply):
        return "length" if reply.out_of_tokens else "tool_calls" if reply.calls else "stop"

    @staticmethod
    def _usage(reply):
        return {
            "prompt_tokens": reply.input_tokens,
            "completion_tokens": reply.output_tokens,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        }


class AnthropicMessages:
    name = "anthropic"

    @staticmethod
    def read(body):
        messages = [("system", _text_of(body["system"]))] if body.get("system") else []
        for message in body["messages"]:
            content = message["content"]
            if message["role"] == "assistant" or isinstance(content, str):
                messages.append((message["role"], _text_of(content)))
                continue
            for block in content:
                if block["type"] == "tool_result":
                    messages.append(("tool", _text_of(block["content"])))
                else:
                    messages.append((message["role"], _text_of([block])))
        tools = {
            tool["name"]: {**tool, "parameters": tool.get("input_schema")}
            for tool in body.get("tools", [])
        }
        return messages, tools

    @staticmethod
    def error(reply):
        kind = {401: "authentication_error", 429: "rate_limit_error"}.get(reply.status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": reply.text}}

    @classmethod
    def whole(cls, reply, model):
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [block for block, _, _ in cls._blocks(reply)],
            "stop_reason": cls._finish(reply),
            "stop_sequence": None,
            "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens},
        }

    @classmethod
    def events(cls, reply, model):
        def event(kind, **fields):
            return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

        opening = {**cls.whole(reply.but(output_tokens=0), model), "stop_reason": None}
        content = [event("message_start", message={**opening, "content": []})]
        for index, (block, emptied, deltas) in enumerate(cls._blocks(reply)):
            content.append(event("content_block_start", index=index, content_block=block | emptied))
            content += [event("content_block_delta", index=index, delta=each) for each in deltas]
            content.append(event("content_block_stop", index=index))
        stop = {"stop_reason": cls._finish(reply), "stop_sequence": None}
        last = event("message_delta", delta=stop, usage={"output_tokens": reply.output_tokens})
        return content, [last, event("message_stop")]

    @staticmethod
    def _blocks(reply):
        """Each block whole, its fields as a stream first sends them, and its deltas."""
        if reply.thinking:
            deltas = [{"type": "thinking_delta", "thinking": w} for w in _words(reply.thinking)]
            yield (
                {"type": "thinking", "thinking": reply.thinking, "signature": "signed"},
                {"thinking": "", "signature": ""},
                [*deltas, {"type": "signature_delta", "signature": "signed"}],
            )
        if reply.text:
            deltas = [{"type": "text_delta", "text": word} for word in _words(reply.text)]
            yield {"type": "text", "text": reply.text}, {"text": ""}, deltas
        for call in reply.calls:
            yield (
                {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments},
                {"input": {}},
                [{"type": "input_json_delta", "partial_json": _json_of(call.arguments)}],
            )

    @staticmethod
    def _finish(reply):
        return "max_tokens" if reply.out_of_tokens else "tool_use" if reply.calls else "end_turn"
