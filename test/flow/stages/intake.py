"""Passes lines on through a queue between a reader and a writer. VARIANT says how that queue behaves."""
import os
import queue
import sys
import threading
import time

VARIANT = os.environ["VARIANT"]
LIMITS = {"sound": 4, "drops": 4, "roomy": 28, "small": 10}
waiting = queue.Queue(LIMITS.get(VARIANT, 0))
patience = 0.25
spool = os.open(".", os.O_TMPFILE | os.O_RDWR) if VARIANT == "spools" else None


def write():
    while (item := waiting.get()) is not None:
        sys.stdout.buffer.write(os.pread(spool, *item) if spool else item)
        sys.stdout.buffer.flush()


writer = threading.Thread(target=write)
writer.start()
for count, line in enumerate(sys.stdin.buffer):
    if VARIANT == "pauses" and count % 16 == 15 and count < 40:
        time.sleep(0.5)
    if spool:
        start = os.lseek(spool, 0, os.SEEK_CUR)
        waiting.put((os.write(spool, line), start))
    elif VARIANT == "drops":
        try:
            waiting.put(line, timeout=patience)
        except queue.Full:
            patience = 0
    else:
        waiting.put(line)
waiting.put(None)
writer.join()
