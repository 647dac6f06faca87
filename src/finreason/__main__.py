import sys

from finreason.cli import main

sys.exit(main())
