import pytest
from conftest import campaign_from

from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.snapshot import snapshot_of


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("t_res", "residence time"),
        ("solvent_1_name", "solvent 1"),
        ("Ligand_Short_Hand", "Ligand"),
        ("temperature_deg_c", "temperature (°C)"),
        ("T / °C", "temperature (°C)"),
        ("product_1_area%", "product 1 area (%)"),
        ("concentration_mol_l", "concentration (M)"),
        ("conc_M", "concentration (M)"),
        ("Mol%", "loading (mol%)"),
        ("Yield /%", "Yield (%)"),
        ("cat_mol%", "catalyst (mol%)"),
        ("base_equivalents", "base (equiv)"),
        ("Drug_input_(µg/well)", "Drug input (µg/well)"),
        *((plain, plain) for plain in ("Pd(OAc)2", "salt C", "additive (dry)", "XPhos", "%")),
    ],
)
def test_a_header_is_read_as_a_chemist_would_say_it(header, name):
    assert str(readable(header)) == name


def test_a_column_adds_what_its_cells_tell():
    state = campaign_from("reagent_1_name,temp,time,yld\nDBU,60,2 h,12\nK2CO3,80,4 h,95\n")
    assert [str(readable(each)) for each in (*state.parameters, *snapshot_of(state).aims)] == [
        *("base", "temperature (°C)", "time (h)", "yield (%)")
    ]
    assert readable(state.parameters[1]).amount("70") == "70 °C"
