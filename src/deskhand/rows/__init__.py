"""A routine's values from a spreadsheet: reading rows, remembering how far they got, and writing their results."""
