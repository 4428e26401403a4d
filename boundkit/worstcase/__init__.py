"""Exact worst cases with witnesses and certificates, the search for good orders, and two games.

In the games Alice picks matches among the nodes that are left: one at a time in the *elimination* game, and a
perfect matching in the *pairing* game. Bob picks the winners, each winner adds the edge's weight to its
score, and Bob is paid the last node's score.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
