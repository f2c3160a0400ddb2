"""`python -m solvable`."""

from solvable.cli.main import main

raise SystemExit(main())
