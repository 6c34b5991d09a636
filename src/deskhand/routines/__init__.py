"""Routines: learned once, checked against the screen, and repeated with no model."""

from deskhand.routines.loading import load_routine
from deskhand.routines.routine import Routine

__all__ = ["Routine", "load_routine"]
