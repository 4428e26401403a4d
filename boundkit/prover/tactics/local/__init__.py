"""Quick answers on the steps of a paper, whose two sides mostly differ in one place."""
