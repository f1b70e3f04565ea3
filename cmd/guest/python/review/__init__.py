"""After a run: did the script get as far as its work? Start at __main__.py."""
