"""Every constant of the default method that was fitted to data. `benchmarks/refit.py` refits them.

The priors' means are logarithms, for standardised results and four parameters of five levels.
"""

# The prior means of each distance's weight.
TEXT = -2.5
LIST_TEXT = -4.5
"""For a line with more renderings than a campaign would try."""
NUMBER_TEXT = -5.8
IDENTITY = -1.5
NUMBER_IDENTITY = -4.5
NUMBER = -2.6
RANGE = -0.7
STRUCTURE = -2.8
PROPERTIES = -2.5

# The prior means of the variances: of the joint part, of a parameter's own part, and of the noise.
JOINT_VARIANCE = 0.3
OWN_VARIANCE = -2.0
NOISE = -2.8
OWN_RATE = 2.2
"""How fast a parameter's own part falls with its mean distance."""
RELEVANCE_SD = 0.4
"""How much parameters differ in how much they matter."""

SCREEN_NOISE = 0.15
SCREEN_SMOOTHING = 1.5
"""The usual noise and the warp's bandwidth of an earlier screen."""
LAB_EFFECT = 0.3
LAB_COORDINATE = 1.0
"""The prior SDs of what the lab's adapter makes of a reagent: its effect, and each coordinate."""
LAB_DOUBT = 0.5
"""The SD of a campaign's slope on those effects, which starts at 0."""
LIKENESS = 2.0
"""The log odds by which a screen counts more if it has the same substrates, or the same text."""
DIFFERENCES = 1.4
"""How far a new campaign is from the earlier screens' mean, as a multiple of how far they are."""
MEAN_DOUBT = 0.3
"""The SD of the slope on that mean, which starts at 1."""
LEAST_LEFT = 0.2
"""The share of its variance that the plain kernel keeps where the earlier screens cover all."""
CARRY_OVER = 0.55
"""How much of the earlier screens' differences between runs a first plate's predictions keep."""
MARK = 0.25
MARK_DOUBT = 0.45
"""What a level gains by being marked as good, and the SD of that."""

SMOOTHING = 0.4
"""The warp's bandwidth in standard deviations, where levels are combined."""
LIST_SMOOTHING = 1.5
"""The same where no level recurs, as in a list of molecules."""
SLIP_ODDS = 0.03
"""That a result is wrong, before the others have a say."""
CAUTION = 1.3
"""On the variance of an honest result, whose errors have longer tails than a normal's."""

EARLY_MARGIN = 0.2
"""How far above the best of 10 results a gain starts, for each factor of e by which there are more
than 100 candidates, up to 5,000. The best of a few is easily beaten in a large space."""
LATE_MARGIN = -0.5
"""The same with 60 results, whatever the space. The best of many is part luck."""
PLATE_MARGIN = 0.5
"""How much higher a plate aims, for each factor of e by which it exceeds 8 wells."""
VARIETY = 2.3
"""The bonus for a level that a plate lacks, for each factor of e by which it exceeds 24 wells."""
LUCK = 2.0
"""How much picks from a long list are left to chance, while the model predicts nothing."""

WIDENING = 0.9
TAIL_STRETCH = 15.0
"""Of the interval of a run that looks good, and of its better half while results are few."""
TAIL_FADE = 2.5
"""The power of the number of results by which that stretch falls."""

ADAPTER_RATE = 0.2
ADAPTER_PENALTY = 100.0
ODDS_RECURRING = 3.0
ODDS_UNIQUE = -8.0
"""Log odds of the adapter's full strength against none, before the held-out results: if every line
recurs, and if none does, so that the adapter can learn each by heart."""
