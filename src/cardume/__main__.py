"""`python -m cardume`."""

import sys

from cardume.cli import main

sys.exit(main())
