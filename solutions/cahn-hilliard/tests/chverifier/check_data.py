"""The check_data hook: refuses instance files that are broken or unfair, naming every one."""

import json
import os
import sys
import tempfile
from pathlib import Path

from chharness.instance import InstanceError
from chverifier.fairness import Survey
from chverifier.inputs import read_instances

if __name__ == "__main__":
    limit = json.loads(Path("/tests/gates.json").read_text())["parameters"]["amplification"]
    with tempfile.TemporaryDirectory() as folder:
        try:
            read_instances(Path(os.environ["SOLVABLE_DATA"]), Survey.build(Path(folder)), limit)
        except InstanceError as error:
            print(error, file=sys.stderr)
            sys.exit(2)
