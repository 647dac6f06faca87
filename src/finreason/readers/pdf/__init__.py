"""PDF with a text layer.

PDFium has no limit on what streams unpack to, or on how often a page draws one of them, and filters and
encryption hide both from any check beforehand. So it runs in a process of its own, under the system's limits.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading

from finreason.errors import InputError
from finreason.readers import limits
from finreason.readers.blocks import Block

_LOCK = threading.Lock()  # one at a time, so that the limit on memory holds for all threads together


def read_pdf(content: bytes) -> tuple[list[Block], list[str]]:
    """The blocks, and notes on what could not be read."""
    seconds = limits.PDF_SECONDS + round(limits.PDF_SECONDS_PER_MB * len(content) / 1e6)
    seconds = min(seconds, limits.PDF_SECONDS_AT_MOST)
    command = [sys.executable, "-P", "-m", f"{__name__}.document", str(limits.PDF_MEMORY_BYTES), str(seconds)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))}
    with _LOCK:
        try:
            done = subprocess.run(command, input=content, capture_output=True, env=environment)
        except OSError as error:
            raise InputError(f"the PDF reader could not be started: {error.strerror}") from error
    if done.returncode == 1:
        raise RuntimeError(f"the PDF reader failed:\n{done.stderr.decode(errors='replace')}")
    if done.returncode:
        cause = (
            f"takes more than {seconds} s of processor time to unpack"
            if -done.returncode == getattr(signal, "SIGXCPU", None)
            else f"unpacks to more than {limits.PDF_MEMORY_BYTES:,} bytes of memory, or is damaged"
        )
        raise InputError(f"the PDF {cause}; print the pages that you need to a new PDF")
    result = pickle.loads(done.stdout)
    if isinstance(result, InputError):
        raise result
    return result
