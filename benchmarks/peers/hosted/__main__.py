"""One peer, in the peers' environment. It reads its name and settings, then inputs, and answers with text and seconds.

Nothing in this folder imports commandasr.
"""

import os
import pickle
import sys
import time
from contextlib import suppress
from itertools import repeat

import decoders
import recognizers

replies = os.fdopen(os.dup(1), "wb", buffering=0)
os.dup2(2, 1)  # what a peer prints must not land among the replies
requests = map(pickle.load, repeat(sys.stdin.buffer))

package, settings = next(requests)
run = (recognizers.ALL | decoders.ALL)[package](**settings)
pickle.dump(None, replies)
with suppress(EOFError):
    for given, options in requests:
        start = time.perf_counter()
        text = run(given, **options)
        pickle.dump((text, time.perf_counter() - start), replies)
