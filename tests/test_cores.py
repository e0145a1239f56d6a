"""What a core is: its block, stain, kind of tissue and bag, from the sheets and maps."""

import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

from runner import ROOT
from tmasurv.cores.from_pixels import cores_on_slides
from tmasurv.cores.listed import listed_in_files, listed_on_slides, read_maps
from tmasurv.cores.pooling import check_colours
from tmasurv.cores.table import SCHEMA, read_core_table, write_core_table
from tmasurv.cores.use import decide_use
from tmasurv.errors import InputError
from tmasurv.inputs.bags import default_bags, stated_bags
from tmasurv.inputs.rows import FileRow
from tmasurv.inputs.sections import corrections_by_slide
from tmasurv.inputs.sheets import read_slide_sheet
from tmasurv.plan.check import check_tables
from tmasurv.plan.plan import make_plan
from tmasurv.tables import write_table

GRID = "P1,P1,P2|P2,P3,Tonsil"
PAIRED = "Position,Type,Grade,x,Patient|A1,Malignant,2,7,P1|A2,AT,,8,P1|B1,malignant,3,9,P2|B2,AT,,10,P2"
SECTIONS = "slide,path,map,block,stain|he,1.svs,m.csv,B1,H&E|cd8,2.svs,,b1,CD8"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(1, 5):
        (tmp_path / f"{number}.svs").touch()


def write(**files):
    for name, text in files.items():
        Path(f"{name}.csv").write_text(text.replace("|", "\n"), encoding="utf-8")


def plan_of(sheet="slide,path,map|a,1.svs,m.csv", grid=GRID, top=None, kind="slides", **cohort):
    write(sheet=sheet, m=grid)
    plan = make_plan({"cohort": {kind: "sheet.csv"} | cohort} | (top or {}), lambda device: "cpu")
    check_tables(plan.settings)
    return plan


def stop(*arguments, **settings):
    with pytest.raises(InputError) as error:
        plan_of(*arguments, **settings)
    return str(error.value)


def listed(plan):
    slides = plan.sheet.slides
    return listed_on_slides(slides, read_maps(list(slides.values()), plan.settings.tissue.maps))


def members(plan):
    cores = {bag.name: bag.used_cores(listed(plan)) for bag in plan.bags}
    return {name: " ".join(own.slide + own.position) for name, own in cores.items()}


def offered(message):
    """Each set of config lines in a message."""
    return [yaml.safe_load(lines) for lines in re.findall(r"(?m)^bags:\n(?:  \S+: \{.*\n?)+", message)]


def test_sections_share_their_blocks_name_and_map_and_each_stain_is_a_bag():
    plan = plan_of(SECTIONS + "|he2,3.svs,m.csv,,h & e")
    assert {(row.block, row.map.path) for row in plan.sheet.slides.values()} == {("b1", "m.csv")}
    assert [(bag.name, bag.folder) for bag in plan.bags] == [("H&E", "HE"), ("CD8", "CD8")]
    assert [set(bag.used_cores(listed(plan)).slide) for bag in plan.bags] == [{"he", "he2"}, {"cd8"}]


@pytest.mark.parametrize(
    ("rows", "blocks"),
    [
        ("a,1,maps/x.csv,,|b,2,maps/x.csv,,|c,3,y.xlsx,Two,", ["x", "x", "y Two"]),
        ("a,1,one/map.csv,,|b,2,two/map.csv,,", ["one/map.csv", "two/map.csv"]),
        ("a,1,all.csv,,TMA 1|b,2,all.csv,,TMA 2", ["TMA 1", "TMA 2"]),
    ],
)
def test_a_block_with_no_name_is_named_after_its_map(rows, blocks):
    write(sheet=f"slide,path,map,map_sheet,map_block|{rows}")
    assert [row.block for row in read_slide_sheet("sheet.csv").values()] == blocks


def test_a_slides_block_picks_its_part_of_a_list():
    plan = plan_of("slide,path,map,block|a,1.svs,m.csv,1|b,2.svs,m.csv,2", "block,position,patient|1,A1,P1|2,A1,P2")
    assert listed(plan)[["block", "patient"]].to_numpy().tolist() == [["1", "P1"], ["2", "P2"]]


@pytest.mark.parametrize(
    ("grid", "settings"),
    [
        ("Position,Patient,Stain|A1,P1,HE|A2,P1,Ki-67|A3,P2,ki67", {}),
        ("Position,Patient,Marker|A1,P1,HE|A2,P1,Ki-67|A3,P2,ki67", {"map_columns": {"stain": "Marker"}}),
        ("P1_HE,P1_Ki-67,P2_ki67|,,", {"map_pattern": "{patient}_{stain}"}),
    ],
)
def test_a_stain_may_come_from_the_map(grid, settings):
    assert members(plan_of(grid=grid, **settings)) == {"HE": "aA1", "Ki-67": "aA2 aA3"}


def test_a_stain_for_only_some_slides_stops():
    assert "not for those of b" in stop("slide,path,map,stain|a,1.svs,m.csv,HE|b,2.svs,m.csv,")


@pytest.mark.parametrize(
    ("grid", "settings"),
    [
        (PAIRED, {}),
        (PAIRED.replace("Type", "Zone"), {"map_columns": {"tissue_type": "Zone"}}),
        ("P1_T1,P1_N|P2_T2,P2_N", {"map_pattern": "{patient}_{tissue_type}"}),
        ("P1_T1,P1_N|P2_T2,P2_N", {"map_pattern": "{patient}_{core}"}),
        (PAIRED.replace("Type", "Zone"), {}),
        (
            "Position,Tissue,Histology,Patient|A1,Lung,Adeno,P1|A2,Lung,Non-tumor,P1|B1,Lung,SCC,P2|B2,Lung,Normal,P2",
            {},
        ),
        ("Position,Type,Patient|A1,Cancer,P1|A2,Stroma,P1|B1,Cancer,P2|B2,Stroma,P2", {}),
        ("Position,tissue_type,Area,Patient|A1,x,T,P1|A2,x,N,P1|B1,x,T,P2|B2,x,N,P2", {}),
        (
            "Position,Diagnosis,Patient|A1,Carcinoma,P1_T|A2,Carcinoma,P1_N|B1,Carcinoma,P2_T|B2,Carcinoma,P2_N",
            {"map_pattern": "{patient}_{tissue_type}"},
        ),
        ("P1_Tumour,P1_Normal|P2_Tumour,P2_Normal", {"map_pattern": "{patient}_{tissue_type}"}),
        ("P1T1,P1NAT|P2T2,P2NAT", {"map_pattern": "{patient}{tissue_type}"}),
        ("P1_1T,P1_1N|P2_Ca,P2_NL", {"map_pattern": "{patient}_{core}"}),
        ("11,12|21,22", {"map_lookup": {"path": "lookup.csv", "label": "core", "patient": "case"}}),
    ],
)
def test_tumour_beside_normal_stops_with_lines_that_work(grid, settings):
    write(lookup="core,case,tissue type|11,P1,tumour|12,P1,normal|21,P2,tumour|22,P2,normal")
    apart, pooled = offered(stop(grid=grid, **settings))
    assert list(members(plan_of(grid=grid, top=apart, **settings)).values()) == ["aA1 aB1"]
    assert list(members(plan_of(grid=grid, top=pooled, **settings)).values()) == ["aA1 aA2 aB1 aB2"]


@pytest.mark.parametrize("grid", ["P1_T1,P1_T2|P2_N,P2_N2", "P1_a,P1_b|P2_1,P2_2", "P1_L,P1_M|P1_N,P2_A"])
def test_replicates_are_of_one_kind(grid):
    assert members(plan_of(grid=grid, map_pattern="{patient}_{core}")) == {"all": "aA1 aA2 aB1 aB2"}


def test_an_n_that_means_no_is_no_kind_of_tissue():
    assert members(plan_of(grid="Position,Necrosis,Patient|A1,Y,P1|A2,N,P1")) == {"all": "aA1 aA2"}


@pytest.mark.parametrize(
    ("column", "settings"), [("tissue_type", {}), ("Zone", {"map_columns": {"tissue_type": "Zone"}})]
)
def test_a_sheets_kind_of_tissue_is_not_hidden_by_the_maps_organ(column, settings):
    sheet = f"slide,path,map,{column}|a,1.svs,m.csv,centre|b,2.svs,m.csv,front"
    assert "different kinds of tissue ('centre', 'front')" in stop(
        sheet, "Position,Tissue,Patient|A1,Lung,P1", **settings
    )


def test_a_stated_column_must_be_somewhere():
    assert "cohort.map_columns.tissue_type" in stop(grid=PAIRED, map_columns={"tissue_type": "Zone"})


def test_antibodies_part_a_stain_that_is_only_called_ihc():
    sheet = "slide,path,map,stain,antibody|a,1.svs,m.csv,IHC,CD3|b,2.svs,m.csv,IHC,CD8"
    apart, pooled = offered(stop(sheet, "P1,P2|P3,"))
    assert members(plan_of(sheet, "P1,P2|P3,", apart)) == {"CD3": "aA1 aA2 aB1", "CD8": "bA1 bA2 bB1"}
    assert len(plan_of(sheet, "P1,P2|P3,", pooled).bags) == 1


def test_a_block_must_be_the_one_that_its_list_holds():
    sheet = "slide,path,map,block|a,1.svs,m.csv,B1|b,2.svs,m.csv,B2"
    assert "never holds 'B2'" in stop(sheet, "block,position,patient|B1,A1,P1|B1,A2,P2")


def test_the_sections_of_a_block_must_agree_on_its_patients():
    write(other="P1,P1,P9|P2,,Tonsil", thinned="P1,P1,|P2,P3,")
    assert "give A3 to P2 and to P9" in stop("slide,path,map,block|a,1.svs,m.csv,B1|b,2.svs,other.csv,B1")
    assert plan_of("slide,path,map,block|a,1.svs,m.csv,B1|b,2.svs,thinned.csv,B1")


def test_a_drop_of_a_position_that_the_map_lacks_is_found_before_any_job():
    write(fixes="action,position|drop,Z9")
    assert "the map has nothing at Z9" in stop("slide,path,map,corrections|a,1.svs,m.csv,fixes.csv")


def test_folds_go_by_the_clinical_tables_block_if_it_has_one():
    write(sheet="patient,path,block|P1,1.svs,donor1", with_block="id,block|P1,B1", without="id,age|P1,60")
    for clinical, by_sheet in {"with_block.csv": False, "without.csv": True}.items():
        cohort = {"features": "sheet.csv", "clinical": clinical, "patient": "id", "fold_groups": "block"}
        assert make_plan({"cohort": cohort}, str).settings.cohort.has_blocks == by_sheet


def test_the_lines_for_kinds_of_tissue_keep_the_stains_apart():
    apart, _ = offered(stop(SECTIONS, PAIRED))
    assert members(plan_of(SECTIONS, PAIRED, apart)) == {"HE": "heA1 heB1", "CD8": "cd8A1 cd8B1"}


def test_a_bag_pools_stains_only_if_it_says_so():
    tumour = {"tissue_type": ["Malignant"]}
    apart, pooled = offered(stop(SECTIONS, PAIRED, {"bags": {"tumour": tumour}}))
    assert members(plan_of(SECTIONS, PAIRED, apart)) == {"tumour_HE": "heA1 heB1", "tumour_CD8": "cd8A1 cd8B1"}
    for bags in (pooled, {"bags": {"tumour": tumour | {"stain": ["HE", "CD8"]}}}):
        assert members(plan_of(SECTIONS, PAIRED, bags)) == {"tumour": "cd8A1 cd8B1 heA1 heB1"}
    assert len(members(plan_of(SECTIONS, PAIRED, {"bags": {"everything": {}}}))["everything"].split()) == 8


def test_a_bag_selects_by_the_users_own_columns():
    bags = {"high": {"grade": [3], "scanner": ["new"]}, "seven": {"user_x": [7]}}
    assert members(plan_of("slide,path,map,Scanner|a,1.svs,m.csv,new", PAIRED, {"bags": bags})) == {
        "high": "aB1",
        "seven": "aA1",
    }


def test_a_bag_may_select_by_what_is_measured_later():
    (bag,) = plan_of(top={"bags": {"pink": {"colour": ["eosin"]}}}).bags
    cores = coloured(False, eosin=2, unclear=3).assign(fingerprint=list("abcde"))
    assert decide_use(cores, [bag]).used.sum() == 2


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"tissue_type": ["Tumour"]}, "which no patient's core has. The values are 'AT', 'Malignant'"),
        ({"zone": ["centre"]}, "selects by 'zone'. The cores have: patient, block"),
        ({"stain": ["H&E"]}, "selects by 'stain'"),
        ({"tissue_type": ["AT"], "Grade": [3]}, "selects no core"),
        ({"tissue_type": "AT"}, "Write it as [AT]"),
        ({"tissue_type": None}, "must be a list"),
    ],
)
def test_mistakes_in_bags(selection, message):
    assert message in stop(grid=PAIRED, top={"bags": {"b": selection}})


def test_feature_files_carry_the_same_attributes():
    sheet = "patient,path,stain,Tissue type,block,position|P1,1.svs,HE,T,B1,A1|P1,2.svs,HE,N,B1,A2"
    apart, _ = offered(stop(sheet, kind="features"))
    plan = plan_of(sheet, top=apart, kind="features")
    (core,) = plan.bags[0].used_cores(listed_in_files(plan.sheet.files)).itertuples()
    assert (core.core_id, core.block, core.position, core.stain) == ("1.svs", "B1", "A1", "HE")
    assert plan.settings.cohort.has_blocks


def drops(sheet, **files):
    write(sheet=f"slide,path,block,corrections|{sheet}", **files)
    by_slide = corrections_by_slide(read_slide_sheet("sheet.csv").values())
    return {slide: " ".join(line.position or "point" for line in lines) for slide, lines in by_slide.items()}


def test_a_drop_that_names_a_position_holds_for_the_block_unless_it_names_a_section():
    fixes = "action,position,x,y,slide|drop,A1|drop,A2,,,he|drop,A3,,,cd8|drop,,5,5"
    assert drops("he,1,B1,f.csv|cd8,2,B1,|other,3,B2,", f=fixes) == {"he": "A1 A2 point", "cd8": "A1 A3", "other": ""}


def test_one_file_may_correct_a_whole_study():
    sheet = "a,1,B1,f.csv|b,2,B1,f.csv|c,3,B2,f.csv"
    assert drops(sheet, f="action,position,block|drop,A1,b1|drop,A2,B2") == {"a": "A1", "b": "A1", "c": "A2"}
    mistakes = {"drop,A1": "several blocks name this file", "drop,A1,B3": "no slide is of", "drop,A1,B2,a": "none of"}
    mistakes["drop,,,,5,5"] = "belong to one slide"
    for line, message in mistakes.items():
        with pytest.raises(InputError, match=message):
            drops(sheet, f=f"action,position,block,slide,x,y|{line}")


def test_an_id_survives_the_adding_of_another_core():
    plan = plan_of()

    def ids(added):
        detected = pd.DataFrame({"x": [10, 20, *added], "y": 5, "added": [False, False] + [True] * len(added)})
        write_table(detected.reset_index(names="core"), "detected.csv")
        column = (detected.x // 10 - 1).tolist()
        rows = {"core": [*detected.index, None], "map_row": [0] * len(column) + [1], "map_column": [*column, 1]}
        write_table(pd.DataFrame(rows).assign(reason_code=None, reason_detail=None), "assigned.csv")
        cores = cores_on_slides(
            plan.sheet.slides, plan.settings.tissue.maps, {"a": "detected.csv"}, {"a": "assigned.csv"}
        )
        return dict(zip(cores.core_id, cores.position.fillna("off"), strict=True))

    assert ids([30]) == {"a:0": "A1", "a:1": "A2", "a:at_30_5": "A3", "a:lost_1_1": "B2"}
    assert ids([90, 30]) == ids([30]) | {"a:at_90_5": "off"}


def test_the_table_keeps_its_types_and_the_users_text(tmp_path):
    own = {"stain": "007", "lot": "01", "used": "=1+1", "tissue_type": "NA"}
    rows = [FileRow("007", "a.npy", attributes=own), FileRow("7", "b.npy", attributes={"stain": "8"})]
    bags = stated_bags({"one": {"stain": ["007"]}, "two": {"lot": ["01"]}})
    write_core_table(decide_use(listed_in_files(rows).assign(fingerprint=["0a", "12"]), bags), tmp_path / "cores.csv")
    cores = read_core_table(tmp_path / "cores.csv")
    assert list(cores) == [*SCHEMA, "lot", "user_used"]
    shown = ["patient", "stain", "tissue_type", "lot", "user_used", "used", "bags"]
    assert cores.loc[0, shown].tolist() == ["007", "007", "NA", "01", "=1+1", True, "one;two"]
    assert cores.loc[1, ["used", "reason_code", "reason"]].tolist() == [False, "in_no_bag", "no bag selects it"]


def test_the_manual_gives_every_column():
    page = (ROOT / "docs/cores.md").read_text()
    assert [name for name in SCHEMA if f"`{name}`" not in page] == []


def coloured(slides, stain=None, **counts):
    colours = [colour for colour, count in counts.items() for _ in range(count)]
    cores = listed_in_files([FileRow("P1", f"{number}.png") for number in range(len(colours))])
    return cores.assign(colour=colours, stain=stain, slide=colours if slides else None)


@pytest.mark.parametrize(
    "cores",
    [
        coloured(True, eosin=90, haematoxylin=3),
        coloured(True, "H&E", eosin=9, dab=9),
        coloured(False, eosin=18, dab=2),
        coloured(False, eosin=10, haematoxylin=10),
    ],
)
def test_tissue_of_plainly_different_stains_shares_no_bag_unless_that_is_meant(cores):
    with pytest.raises(InputError, match="These look like H&E"):
        check_colours(cores, default_bags(cores.stain.dropna()))
    check_colours(cores, stated_bags({"all": {"stain": "any"}}))


@pytest.mark.parametrize(
    "cores", [coloured(False, eosin=95, dab=1, haematoxylin=4), coloured(True, dab=9, haematoxylin=9, unclear=9)]
)
def test_a_few_odd_images_and_negative_immunostains_raise_no_alarm(cores):
    assert check_colours(cores, default_bags([])) is None
