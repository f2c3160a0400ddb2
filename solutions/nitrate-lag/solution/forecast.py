"""Usage: forecast.py SITE FORECAST."""

import sys

from nitratelag.cli import main

sys.exit(main())
