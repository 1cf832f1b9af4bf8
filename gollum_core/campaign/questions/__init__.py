"""What only the chemist can say. The app, the command line and `Campaign` ask the same list.

`asked` makes that list from a module for each topic, and `scripts` is for those who answer ahead.
"""
