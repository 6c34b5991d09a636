"""From a run or a recording to a routine."""
