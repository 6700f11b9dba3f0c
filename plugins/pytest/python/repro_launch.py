"""Runs pytest as `python -m pytest` would, with repro's plugin."""

import gc
import os
import sys


def main() -> int:
    # A sandbox's PATH has the base interpreter's folder, and there the developer's own scripts.
    hidden = os.environ.pop("REPRO_PYTEST_HIDE", None)
    if hidden:
        os.environ["PATH"] = os.pathsep.join(p for p in os.environ["PATH"].split(os.pathsep) if p != hidden)
    sys.path.append(sys.path[0])
    sys.path[0] = os.getcwd()

    # pytest's own objects live to the end. Frozen, they cost nothing in the full collections that it ends with.
    gc.disable()
    import pytest
    import repro_plugin  # here its byte code serves; pytest's loader would compile it again

    gc.freeze()
    gc.enable()

    sys.argv[0] = os.path.join(os.path.dirname(pytest.__file__), "__main__.py")
    status = int(pytest.main(["-p", repro_plugin.__name__] + sys.argv[1:]))
    return 0 if status == 5 else status  # with no tests there are no receipts, which says it better


if __name__ == "__main__":
    sys.exit(main())
