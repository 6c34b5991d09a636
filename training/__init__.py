"""Makes the data for the detector and the recogniser, and trains them. docs/networks.md says how to run it."""
