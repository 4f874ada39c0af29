import sys

from sitescout.cli.main import main

sys.exit(main())
