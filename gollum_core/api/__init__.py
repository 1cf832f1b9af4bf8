"""`Campaign`, the way in for programs. `docs/python.md` is its manual."""
