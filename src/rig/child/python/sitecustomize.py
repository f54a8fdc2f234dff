"""Python imports this at its start. It redirects sockets, so it holds for clients that ignore proxy variables."""
import importlib.machinery
import importlib.util
import json
import os
import socket
import sys

REDIRECT = json.loads(os.environ["STAGECHECK_REDIRECT"])
ADDRESSES = REDIRECT.get("addresses")
GATEWAY = ("127.0.0.1", REDIRECT["port"])
real_getaddrinfo = socket.getaddrinfo


def is_named(host, port):
    if ADDRESSES is None:
        return True
    host = (host.decode() if isinstance(host, bytes) else host or "").lower().rstrip(".")
    host = "localhost" if host in ("127.0.0.1", "::1") else host
    return "%s:%s" % (host, {"http": 80, "https": 443}.get(port, port)) in ADDRESSES


def is_resolved_from_named(ip, port):
    """For a client that has looked the name up by other means."""
    for host, _, named_port in (address.rpartition(":") for address in ADDRESSES):
        try:
            if named_port == str(port) and any(info[4][0] == ip for info in real_getaddrinfo(host, port)):
                return True
        except socket.gaierror:
            pass
    return False


def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
    if port and not flags & socket.AI_PASSIVE and is_named(host, port):
        return real_getaddrinfo(*GATEWAY, socket.AF_INET, type, proto)
    return real_getaddrinfo(host, port, family, type, proto, flags)


def redirected(connect):
    def redirected_connect(self, address):
        is_tcp = self.family in (socket.AF_INET, socket.AF_INET6) and self.type == socket.SOCK_STREAM
        if is_tcp and (is_named(*address[:2]) or is_resolved_from_named(*address[:2])):
            address = GATEWAY if self.family == socket.AF_INET else ("::ffff:" + GATEWAY[0], GATEWAY[1])
        return connect(self, address)

    return redirected_connect


def run_shadowed_sitecustomize():
    others = [path for path in sys.path if path != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


socket.getaddrinfo = getaddrinfo
socket.socket.connect = redirected(socket.socket.connect)
socket.socket.connect_ex = redirected(socket.socket.connect_ex)
if REDIRECT["isEssential"]:
    # uvloop connects from C, out of our reach. This makes importing it fail, and frameworks then use asyncio's loop.
    sys.modules["uvloop"] = None
run_shadowed_sitecustomize()
