"""`python -m hazmat_qplanner` is the `hazmat-qplanner` command."""

import sys

from hazmat_qplanner.cli.main import main

sys.exit(main())
