"""Makes the data for the detector and the recogniser, and trains them. docs/architecture.md says how to run it."""
