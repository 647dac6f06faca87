"""Started by `members.train_members`, directly or through torchrun."""

import sys
from pathlib import Path

from finreason.training.ensemble import work

if __name__ == "__main__":
    sys.exit(work(Path(sys.argv[1])))
