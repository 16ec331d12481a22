import sys

from benchmarks.limits.runner import main

sys.exit(main())
