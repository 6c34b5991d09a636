"""Makes the screen detector's data, trains it and exports it. docs/detector.md says how to run it."""
