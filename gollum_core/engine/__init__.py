"""From a snapshot to a fit and its picks. `outcome`, `text` and `weights` load no torch."""
