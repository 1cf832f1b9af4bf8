"""The paper's protocol, played through `Campaign` on tables whose results are all known."""
