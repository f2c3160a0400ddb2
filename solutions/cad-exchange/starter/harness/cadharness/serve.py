"""The loop of a worker process: a line of JSON in, a line of JSON out."""

import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from typing import Any


def serve(load_operations: Callable[[], Mapping[str, Callable[..., Any]]]) -> None:
    # OpenCascade prints to standard output, so replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    operations = load_operations()
    for line in sys.stdin:
        operation, arguments = json.loads(line)
        try:
            reply = json.dumps({"value": operations[operation](**arguments) if operation else None})
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{os.path.basename(place.filename)}:{place.lineno}"
            reply = json.dumps({"error": f"{type(error).__name__}: {error} ({where})"})
        print(reply, file=replies, flush=True)
