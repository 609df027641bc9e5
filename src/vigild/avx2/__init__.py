"""On x86-64, this folder gets second builds of the hottest modules, for processors that have AVX2 and FMA."""

import numpy as np


def folders() -> list[str]:
    """Where a package should look first for its modules: here, or nowhere if they would not run."""
    extensions = np.show_config(mode="dicts")["SIMD Extensions"]
    usable = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    return list(__path__) if "X86_V3" in usable or usable >= {"AVX2", "FMA3"} else []
