"""The three wire formats of the scripted model.

Each reads a request into `(messages, tools)`, and writes a reply as an error, as one document,
or as two lists of server-sent events: the content, and the ending.
"""

import itertools
import json
import re

from tests.support.model_rules import signature_for, stale_thinking


def _words(text):
    return re.findall(r"\s*\S+|\s+", text)


def _text_of(content):
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if "text" in block)
    return content or ""


def _json_of(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


class ChatCompletions:
    name = "chat completions"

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
    def whole(cls, reply, body):
        message = {"role": "assistant", "content": reply.text or None}
        if reply.refusal:
            message["refusal"] = reply.refusal
        if reply.thinking:
            message["reasoning_content"] = reply.thinking
        if reply.calls:
            message["tool_calls"] = [cls._call(call) for call in reply.calls]
        choice = {"index": 0, "message": message, "finish_reason": cls._finish(reply)}
        return cls._envelope("chat.completion", body["model"], [choice], cls._usage(reply))

    @classmethod
    def events(cls, reply, body):
        def event(choices, usage=None):
            chunk = cls._envelope("chat.completion.chunk", body["model"], choices, usage)
            return f"data: {json.dumps(chunk)}\n\n"

        deltas = [
            {"role": "assistant"},
            *({"reasoning_content": word} for word in _words(reply.thinking)),
            *({"content": word} for word in _words(reply.text)),
            *({"refusal": word} for word in _words(reply.refusal)),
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
        usual = "length" if reply.out_of_tokens else "tool_calls" if reply.calls else "stop"
        return reply.stop or usual

    @staticmethod
    def _usage(reply):
        return {
            "prompt_tokens": reply.input_tokens,
            "completion_tokens": reply.output_tokens,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        }


class Responses:
    name = "responses"
    error = ChatCompletions.error

    @staticmethod
    def read(body):
        messages = [("system", body["instructions"])] if body.get("instructions") else []
        items = body["input"]
        for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
            if item.get("type") == "function_call_output":
                messages.append(("tool", _text_of(item["output"])))
                continue
            role = item.get("role", "assistant").replace("developer", "system")
            text = _text_of(item.get("content"))
            # One reply is several items: its reasoning, its text and each of its calls.
            if role == "assistant" and messages[-1][0] == role:
                text = messages.pop()[1] + text
            messages.append((role, text))
        return messages, {tool["name"]: tool for tool in body.get("tools", [])}

    @classmethod
    def whole(cls, reply, body):
        reason = "max_output_tokens" if reply.out_of_tokens else reply.stop
        status = "failed" if reason == "failed" else "incomplete" if reason else "completed"
        return {
            "id": "resp_1",
            "object": "response",
            "created_at": 1_800_000_000,
            "model": body["model"],
            "status": status,
            "incomplete_details": {"reason": reason} if status == "incomplete" else None,
            "output": [item for item, _, _ in cls._items(reply, body)],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": body.get("tools", []),
            "usage": {
                "input_tokens": reply.input_tokens,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens": reply.output_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": reply.input_tokens + reply.output_tokens,
            },
        }

    @classmethod
    def events(cls, reply, body):
        numbers = itertools.count()

        def event(kind, **fields):
            return _event(f"response.{kind}", sequence_number=next(numbers), **fields)

        whole = cls.whole(reply, body)
        begun = {"status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
        content = [event("created", response=whole | begun)]
        for index, (item, emptied, deltas) in enumerate(cls._items(reply, body)):
            content.append(event("output_item.added", output_index=index, item=item | emptied))
            at = {"item_id": item["id"], "output_index": index}
            content += [event(f"{kind}.delta", **at, **fields) for kind, fields in deltas]
            content.append(event("output_item.done", output_index=index, item=item))
        return content, [event(whole["status"], response=whole)]

    @staticmethod
    def _items(reply, body):
        """Each item whole, its fields as a stream first sends them, and its deltas."""

        def pieces(kind, text, **fields):
            return [(kind, {"delta": word, **fields}) for word in _words(text)]

        turn = len(body["input"])
        if reply.thinking:
            summary = [{"type": "summary_text", "text": reply.thinking}]
            item = {"type": "reasoning", "id": f"rs_{turn}", "summary": summary}
            if "reasoning.encrypted_content" in body.get("include", ()):
                item["encrypted_content"] = "sealed"
            deltas = pieces("reasoning_summary_text", reply.thinking, summary_index=0)
            yield item, {"summary": [], "encrypted_content": None}, deltas
        if reply.text or reply.refusal:
            part = {"type": "output_text", "text": reply.text, "annotations": []}
            deltas = pieces("output_text", reply.text, content_index=0, logprobs=[])
            if reply.refusal:
                part = {"type": "refusal", "refusal": reply.refusal}
                deltas = pieces("refusal", reply.refusal, content_index=0)
            item = {"type": "message", "id": f"msg_{turn}", "role": "assistant", "content": [part]}
            yield item | {"status": "completed"}, {"content": []}, deltas
        for call in reply.calls:
            arguments = _json_of(call.arguments)
            item = {"type": "function_call", "id": f"fc_{call.id}", "call_id": call.id}
            yield (
                item | {"name": call.name, "arguments": arguments},
                {"arguments": ""},
                pieces("function_call_arguments", arguments),
            )


class AnthropicMessages:
    name = "messages"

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
        kinds = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
        kind = kinds.get(reply.status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": reply.text}}

    @classmethod
    def whole(cls, reply, body):
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [block for block, _, _ in cls._blocks(reply, body)],
            **cls._ending(reply),
            "input_transformations": [
                {"type": "thinking_dropped", "reason": "prefix_binding_mismatch", "path": path}
                for path in stale_thinking(body)
            ],
            "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens},
        }

    @classmethod
    def events(cls, reply, body):
        opening = cls.whole(reply.but(output_tokens=0, refusal=""), body) | {"stop_reason": None}
        content = [_event("message_start", message={**opening, "content": []})]
        for index, (block, emptied, deltas) in enumerate(cls._blocks(reply, body)):
            content.append(
                _event("content_block_start", index=index, content_block=block | emptied)
            )
            content += [_event("content_block_delta", index=index, delta=each) for each in deltas]
            content.append(_event("content_block_stop", index=index))
        stop = cls._ending(reply)
        last = _event("message_delta", delta=stop, usage={"output_tokens": reply.output_tokens})
        return content, [last, _event("message_stop")]

    @staticmethod
    def _blocks(reply, body):
        """Each block whole, its fields as a stream first sends them, and its deltas."""
        if reply.thinking:
            signature = signature_for(body)
            deltas = [{"type": "thinking_delta", "thinking": w} for w in _words(reply.thinking)]
            yield (
                {"type": "thinking", "thinking": reply.thinking, "signature": signature},
                {"thinking": "", "signature": ""},
                [*deltas, {"type": "signature_delta", "signature": signature}],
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
    def _ending(reply):
        if reply.refusal:
            details = {"type": "refusal", "explanation": reply.refusal}
            return {"stop_reason": "refusal", "stop_details": details}
        usual = "max_tokens" if reply.out_of_tokens else "tool_use" if reply.calls else "end_turn"
        return {"stop_reason": reply.stop or usual, "stop_sequence": None}
