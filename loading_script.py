"""Build the dataset, so that `load_dataset("dpd300")` works: `python loading_script.py [SOURCE]`.

`datasets` no longer runs loading scripts itself. This one takes every option of `dpd300 build`.
"""

import sys

from dpd300_cli import main

if __name__ == "__main__":
    sys.exit(main(["build", *sys.argv[1:]]))
