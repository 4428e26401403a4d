"""From what a caller gives `prove` to the claim and the assumptions that a certificate states."""
