"""For a model that is too small to lead: the task is cut into clauses, and each is bound to named actions."""
