"""Small tools that know nothing of chemistry or campaigns: files, progress, wording, a cluster."""
