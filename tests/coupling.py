"""A made-up asymmetric coupling, for the tests and the plate benchmark. No value is measured."""

import math
import random

from gollum_core.campaign.edits.bench.plates import place

LEVELS = {
    "ligand": [f"L{number}" for number in range(1, 13)],
    "base": ["K2CO3", "Cs2CO3", "K3PO4", "KOtBu", "DBU", "Et3N"],
    "solvent": ["THF", "toluene", "dioxane", "MeCN", "DMF", "2-MeTHF"],
    "temp (°C)": [20, 40, 60, 80],
    "loading (mol%)": [1, 2.5, 5],
}
LIMITS = {"ee": (95, None), "impurity": (None, 2)}


def results(row, surface=0, noise=None):
    """Active ligands are less selective, and heat buys yield with ee and purity."""

    def effect(*names):
        return random.Random(f"{surface} {names}").gauss(0, 1)

    ligand, base, solvent, temp, loading = (row[name] for name in LEVELS)
    heat, more = (float(temp) - 50) / 30, math.log(float(loading) / 2.5)
    pairs = 0.4 * effect(ligand, solvent) + 0.4 * effect(base, solvent)
    rate = 0.9 * effect(ligand) + 0.7 * effect(base) + 0.5 * effect(solvent) + pairs
    rate += 0.8 * heat + 0.5 * more - 0.6
    choice = 2.4 + 0.9 * effect(ligand, "ee") - 0.3 * effect(ligand) + 0.35 * effect(solvent, "ee")
    choice += 0.2 * effect(ligand, solvent, "ee") - 0.45 * heat
    dirt = (
        0.4 + 0.5 * effect(base, "dirt") + 0.25 * effect(solvent, "dirt") + 0.4 * heat + 0.2 * more
    )
    scatter = [noise.gauss(0, sd) if noise else 0 for sd in (0.12, 0.08, 0.08)]
    return {
        "yield": round(100 / (1 + math.exp(-rate - scatter[0])), 1),
        "ee": round(100 / (1 + math.exp(-choice - scatter[1])), 1),
        "impurity": round(math.exp(dirt + scatter[2]), 2),
    }


def is_within_limits(values):
    return values["ee"] >= 95 and values["impurity"] <= 2


def replace_drafts(state, picks, *, refill=False):
    return place(state, picks, refill=refill)[0]
