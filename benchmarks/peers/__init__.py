"""The same checked job, done by Deskhand and by its peers in one run."""
