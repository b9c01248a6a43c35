"""Rank oil and gas wells by their risk of a serious leak (Rezvandehy and Mayer, 2023)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
