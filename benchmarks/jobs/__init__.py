"""Whole jobs in real applications, judged by what each application wrote. See `__main__`."""
