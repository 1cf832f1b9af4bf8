"""The Results page: what stands around its table of runs, which is in `common`."""
