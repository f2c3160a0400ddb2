"""The check_data hook: refuses a folder that does not hold programs, naming every problem."""

import os
import sys
from pathlib import Path

from hxverifier.user_programs import DataError, read_programs

if __name__ == "__main__":
    try:
        read_programs(Path(os.environ["SOLVABLE_DATA"]))
    except DataError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
