"""Stills of real applications with the truth about their controls, and the score of a reader on them."""
