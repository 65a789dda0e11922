"""Helpers that the core shares with plugins. The stub beside this file lists them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub("stanceframe", __file__)
