"""The vocabulary that every other part shares, and the readers and writers of the files that people edit."""
