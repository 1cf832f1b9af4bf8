"""The profiler: asking a fit for curves and contours, the runs near them, and their tables."""
