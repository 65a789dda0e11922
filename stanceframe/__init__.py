"""Find who is on which side of an online debate, and which replies support or attack.

Every public name is imported on first use, so that `import stanceframe` costs almost nothing.
The stub beside this file lists them.
"""

import time

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.2.0"
# A study must not key its cells by source that was edited after this process loaded it.
_imported_at = time.time()
