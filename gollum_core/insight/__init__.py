"""From the engine's outputs to what is said of them: reasons for a pick, the verdict, rounds.

`view.View` holds all that is known of the last fit, and decides what may be claimed. Nothing here
draws, or loads torch.
"""
