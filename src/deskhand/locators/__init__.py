"""Find a thing on a live desktop, wait until it can be used, act on it, and prove the effect."""
