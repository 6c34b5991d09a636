"""The studio: record, inspect, edit, mend and play a routine, on a desktop that stays open meanwhile."""
