"""`python -m gollum_core` is `gollum-lab`, for a computer that blocks unsigned launchers."""

import sys

from gollum_core.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
