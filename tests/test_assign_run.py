"""What `assign` says when it ends."""

from PIL import Image

from runner import edit, read_config, snakemake, write_config
from slide_files import glass, paint_core
from tiny_study import CELLS, PITCH, RADIUS, write_tiny_study
from tmasurv.inputs.sheets import read_slide_sheet


def test_assign_ends_with_the_slides_that_need_a_look_and_draws_the_picture_for_corrections(tmp_path):
    write_tiny_study(tmp_path, blocks="pqr")
    # On q, one core lies halfway to its lost neighbour. r has no tissue at all.
    pixels = glass(5 * PITCH, 8 * PITCH)
    for row, column in set(CELLS) - {(2, 3)}:
        shift = PITCH // 2 if (row, column) == (2, 2) else 0
        paint_core(pixels, PITCH * (column + 1) + shift, PITCH * (row + 1), RADIUS)
    Image.fromarray(pixels).save(tmp_path / "scans/q.png")
    Image.fromarray(glass(400, 640)).save(tmp_path / "scans/r.png")
    edit(tmp_path / "slides.csv", "as_drawn", "")
    config = read_config(tmp_path)
    write_config(tmp_path, config | {"cohort": config["cohort"] | {"orientation": "as_drawn"}})
    closing = snakemake(tmp_path, "assign", fails=True).partition("Slides that need a look: ")[2].splitlines()
    assert closing[:3] == [
        "2 of 3.",
        "Look at slide q: 1 core uncertain and left out. See results/assign/q.png.",
        "Slide r is not assigned. See its message above.",
    ]
    assert (tmp_path / "results/detect/q.png").exists()

    # It says so again when there is nothing left to do.
    edit(tmp_path / "slides.csv", "r,scans/r.png,r_map.csv,,r_fixes.csv\n", "")
    snakemake(tmp_path, "assign")
    assert "Look at slide q" in snakemake(tmp_path, "assign")


def test_a_slides_own_orientation_wins_over_the_studys(tmp_path):
    (tmp_path / "slides.csv").write_text("slide,path,orientation\na,1,\nb,2,auto\nc,3,mirror\n")
    slides = read_slide_sheet(str(tmp_path / "slides.csv"), orientation="rot90")
    assert [row.orientation for row in slides.values()] == ["rot90", "rot90", "mirror"]
