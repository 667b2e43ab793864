"""A minimal mitmproxy checker: parses each event and each JSON response, without buffering streams."""

import json


def has_media_type(flow, media_type):
    return flow.response.headers.get("content-type", "").startswith(media_type)


def responseheaders(flow):
    if not has_media_type(flow, "text/event-stream"):
        return
    pending = b""

    def parse_chunk(chunk):
        nonlocal pending
        *lines, pending = (pending + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                json.loads(line[5:])
        return chunk

    flow.response.stream = parse_chunk


def response(flow):
    if has_media_type(flow, "application/json"):
        json.loads(flow.response.content)
