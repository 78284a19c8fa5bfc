"""Find every small biomarker panel that separates two classes.

>>> import kscreen as ks
>>> result = ks.analyze(ks.example("ALL1"), positive="T")
>>> result.n_passed, result.verdict.signal
(120, True)
"""

import lazy_loader

from kscreen import errors as errors

__version__ = "0.2.0"

# The stub lists the public names. Each loads on first use, so `import kscreen` stays quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
