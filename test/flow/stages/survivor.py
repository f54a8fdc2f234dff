"""Looks each message up and passes it on, from a Redis stream or list, or standard input. VARIANT names what it gets wrong.

It speaks the protocols itself, since importing the clients would be most of its life.
"""
import json
import os
import select
import signal
import socket
import time

env = os.environ.get
VARIANT = env("VARIANT")
is_running = True


def stop(*_):
    global is_running
    is_running = False


def work(body):
    if not env("LOOKUP"):
        return time.sleep(0.005)
    with socket.create_connection(("127.0.0.1", env("LOOKUP"))) as call:
        call.settimeout(1 if VARIANT == "drops-after-a-second" else None)
        call.sendall(b"GET /%d HTTP/1.0\r\n\r\n" % json.loads(body)["id"])
        while call.recv(4096):
            pass


class Redis:
    def __init__(self):
        self.wire = socket.create_connection((env("HOST"), env("PORT"))).makefile("rwb")

    def __call__(self, *words):
        words = [each if isinstance(each, bytes) else str(each).encode() for each in words]
        self.wire.write(b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(each), each) for each in words))
        self.wire.flush()
        return self.reply()

    def reply(self):
        line = self.wire.readline()
        if not line:
            raise ConnectionError("closed")
        if line[:1] not in b"*$" or line[1:2] == b"-":
            return None
        size = int(line[1:])
        return [self.reply() for _ in range(size)] if line[:1] == b"*" else self.wire.read(size + 2)[:-2]


def reconnected():
    while True:
        try:
            redis = Redis()
            redis("PING")
            return redis
        except OSError:
            time.sleep(0.01)


def from_stream(redis):
    stream, group, me = env("IN"), env("GROUP"), env("STAGECHECK_COPY")
    redis("XGROUP", "CREATECONSUMER", stream, group, me)
    if VARIANT == "stands-by":
        import fcntl

        fcntl.flock(os.open(env("DIR") + "/lock", os.O_CREAT), fcntl.LOCK_EX)
        signal.signal(signal.SIGTERM, stop)
    if VARIANT == "steals":
        redis("XAUTOCLAIM", stream, group, me, 0, 0)
    start = ">" if VARIANT == "forgets-pending" else "0"
    while is_running:
        found = redis("XREADGROUP", "GROUP", group, me, "COUNT", 1, "BLOCK", 10, "STREAMS", stream, start)
        if not found or not found[0][1]:
            start = ">"
            continue
        [[key, [_, body]]] = found[0][1]
        if VARIANT == "acknowledges-first":
            redis("XACK", stream, group, key)
        try:
            work(body)
        except TimeoutError:
            redis("XACK", stream, group, key)
            continue
        if VARIANT == "acknowledges-after-call":
            redis("XACK", stream, group, key)
            time.sleep(0.02)
        try:
            redis("RPUSH", env("OUT"), body)
        except OSError:
            if VARIANT != "ignores-failed-sends":
                raise
            redis = reconnected()
        if is_running or VARIANT != "skips-last-acknowledgement":
            redis("XACK", stream, group, key)


def from_list(redis):
    """Keeps its work in a list that stagecheck knows nothing of, and takes back a dead copy's after 3 s."""
    queue, taken = env("IN"), env("IN") + ":copy-%d" % os.getpid()
    others = redis("KEYS", queue + ":copy-*")
    recovers_at = time.monotonic() + 3
    while is_running:
        if others and time.monotonic() > recovers_at:
            redis("LMOVE", others.pop(), queue, "LEFT", "LEFT")
        body = redis("BLMOVE", queue, taken, "LEFT", "RIGHT", 0.02)
        if body:
            work(body)
            redis("RPUSH", env("OUT"), body)
            redis("DEL", taken)


def from_pipe():
    rest = b""
    while is_running:
        if not select.select([0], [], [], 0.02)[0]:
            continue
        # Less than it is sent, so that a stop leaves whole lines and half a line in the pipe.
        chunk = os.read(0, 50)
        if not chunk:
            return
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if VARIANT == "marks-seen-first":
                mark = "%s/%d" % (env("DIR"), json.loads(line)["id"])
                if os.path.exists(mark) and os.stat(mark).st_size != os.getpid():
                    continue
                os.ftruncate(os.open(mark, os.O_CREAT | os.O_WRONLY), os.getpid())
            if VARIANT == "writes-in-halves":
                os.write(1, line[:3])
            work(line)
            os.write(1, line[3 if VARIANT == "writes-in-halves" else 0 :] + b"\n")


if VARIANT not in ("has-no-handler", "stands-by"):
    signal.signal(signal.SIGTERM, signal.SIG_IGN if VARIANT == "ignores-sigterm" else stop)
if not env("IN"):
    from_pipe()
while env("IN") and is_running:
    try:
        (from_stream if env("GROUP") else from_list)(reconnected())
    except OSError:
        if VARIANT != "reconnects":
            raise
