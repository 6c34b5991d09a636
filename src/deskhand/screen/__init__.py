"""A frame as windows, controls, tables and text, and the questions that can be asked of it."""
