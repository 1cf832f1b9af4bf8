"""Parameters, runs, the goal and the store. Gives the engine immutable snapshots."""
