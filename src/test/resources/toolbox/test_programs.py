"""The toolbox's programs, called as a model would call them. ToolboxIT runs this with pytest in a sandbox."""

import json
import re
import subprocess
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sh(command):
    run = subprocess.run(["bash", "-eo", "pipefail", "-c", command], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, ""), run.stdout
    return run.stdout


def at_once(*commands):
    with ThreadPoolExecutor() as pool:
        return list(pool.map(sh, commands))


def test_two_office_conversions_at_once_use_fonts_with_microsofts_metrics():
    import docx
    import xlsxwriter

    word = docx.Document()
    for font in ("Arial", "Times New Roman", "Calibri", "Cambria"):
        word.add_paragraph().add_run(font).font.name = font
    word.add_paragraph("वर्षा 🙂")
    word.add_paragraph("ฝน")
    word.save("a b.docx")
    with xlsxwriter.Workbook("b.xlsx") as book:
        book.add_worksheet().write("A1", "=6*7")

    at_once("soffice --headless --convert-to pdf 'a b.docx'", "libreoffice --convert-to csv b.xlsx")

    fonts = sh("pdffonts 'a b.pdf'")
    for font in ("LiberationSans", "LiberationSerif", "Carlito", "Caladea", "Devanagari", "Thai", "Emoji"):
        assert font in fonts
    assert Path("b.csv").read_text() == "42\n"


def test_a_workbooks_stored_values_stay():
    import xlsxwriter

    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet().write_formula("A1", "=ONLY_IN_EXCEL()", value=42)
    sh("soffice --convert-to csv a.xlsx")
    assert Path("a.csv").read_text() == "42\n"


def test_two_browsers_at_once():
    Path("a.html").write_text("<script>document.write(6 * 7, !!new OffscreenCanvas(1, 1).getContext('webgl'))</script>")
    page, _ = at_once("chromium --headless --dump-dom a.html", "google-chrome --print-to-pdf=a.pdf a.html 2>&1")
    assert "42true" in page and "42true" in sh("pdftotext a.pdf -")


def test_playwright_launches_the_browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch().new_page()
        page.set_content("<button onclick='this.innerText = 6 * 7'>Go</button>")
        page.click("button")
        assert page.inner_text("button") == "42"
        assert page.screenshot().startswith(b"\x89PNG")


def test_a_drawing_goes_through_each_converter_and_is_read_back():
    import pdf2image
    import pytesseract

    sh("""echo 'digraph { node [shape=plain fontsize=40]; Invoice }' | dot -Tsvg >a.svg
        printf '%s\n' '% Title' '![](a.svg)' >'a b.md'
        pandoc 'a b.md' -o a.docx
        pandoc 'a b.md' -o a.pdf 2>&1
        qpdf --empty --pages a.pdf a.pdf -- b.pdf
        magick -density 100 'b.pdf[1]' -alpha remove a.png
        magick a.svg b.png
        magick a.png c.pdf""")
    assert "Invoice" in sh("tesseract a.png - 2>/dev/null")
    assert "Invoice" in pytesseract.image_to_string(pdf2image.convert_from_path("c.pdf", dpi=100)[0])


def test_a_notebook_runs():
    import nbformat

    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("6 * 7")]), "a.ipynb")
    assert "42" in sh("jupyter nbconvert --execute --to markdown --stdout a.ipynb 2>/dev/null")
    sh("jupyter nbconvert --to webpdf a.ipynb 2>&1")
    assert "6 * 7" in sh("pdftotext -layout a.pdf -")


def test_matplotlib_animates_and_has_the_fonts(caplog):
    from matplotlib import animation, pyplot

    pyplot.bar(["वर्षा", "বৃষ্টি", "மழை", "వర్షం", "ฝน", "🙂★"], range(6))
    for at, family in enumerate(("Arial", "Times New Roman", "Calibri", "Cambria", "SimHei")):
        pyplot.text(at, 1, "वर्षा 雨 ✓", family=family, weight="bold")
    with warnings.catch_warnings(action="error"):
        animation.FuncAnimation(pyplot.gcf(), lambda frame: None, frames=2).save("a.mp4")
        pyplot.savefig("a.pdf")
    assert caplog.text == ""
    assert sh("ffprobe -v error -show_entries stream=nb_frames -of csv=p=0 a.mp4") == "2\n"


def test_duckdb_and_polars_read_excel_and_sqlite():
    import duckdb
    import pandas
    import polars

    pandas.DataFrame({"a": [6, 7]}).to_excel("a.xlsx", index=False)
    sh("sqlite3 a.db 'create table t(a int); insert into t values (42)'")
    assert duckdb.sql("select sum(a) from 'a.xlsx'").fetchone() == (13,)
    assert duckdb.sql("install sqlite; load sqlite; attach 'a.db' as d; from d.t").fetchone() == (42,)
    assert duckdb.sql("select current_setting('allow_unsigned_extensions')").fetchone() == (False,)
    assert polars.read_excel("a.xlsx")["a"].sum() == 13


def test_native_libraries_work_beside_each_other():
    import cv2
    import geopandas
    import lightgbm
    import numpy
    import xarray
    import xgboost

    points = geopandas.GeoDataFrame(geometry=geopandas.points_from_xy([1], [0]), crs=4326)
    points.to_crs(3857).to_file("a.gpkg")
    assert round(geopandas.read_file("a.gpkg").geometry.x[0]) == 111319
    xarray.Dataset({"a": ("x", [6, 7])}).to_netcdf("a.nc")
    assert xarray.load_dataset("a.nc").a.sum() == 13
    x = numpy.arange(100.0)[:, None]
    for model in (xgboost.XGBClassifier(n_estimators=3), lightgbm.LGBMClassifier(n_estimators=3)):
        assert model.fit(x, x[:, 0] >= 50).score(x, x[:, 0] >= 50) > 0.9
    assert cv2.resize(x, (2, 3)).shape == (3, 2)


def test_numba_keeps_its_cache():
    Path("a.py").write_text("import numba\n@numba.njit(cache=True)\ndef f(): return 42\nprint(f())")
    assert sh("python a.py") == "42\n"
    assert list(Path().rglob("*.nbi"))


def test_checkers_and_coverage():
    Path("test_a.py").write_text("def test_a() -> None:\n    assert 6 * 7 > 1\n")
    assert "100%" in sh("ruff check --select F . && pytest -q --cov=. && mypy --version")


def test_pytest_loads_no_library_unasked():
    Path("test_a.py").write_text("import pytest\n@pytest.mark.anyio\nasync def test_a(): pass\n")
    assert re.search(r"^plugins: cov-[\d.]+$", sh("pytest --collect-only"), re.MULTILINE)
    assert "1 passed" in sh("pytest -p anyio.pytest_plugin")


def test_the_scripts_are_those_that_altair_asks_for():
    import altair

    for name, wanted in {
        "vega": altair.VEGA_VERSION,
        "vega-lite": altair.VEGALITE_VERSION,
        "vega-embed": altair.VEGAEMBED_VERSION,
    }.items():
        folder = Path("/opt/toolbox/share/vega/node_modules", name)
        assert json.loads((folder / "package.json").read_text())["version"].split(".")[0] == wanted.split(".")[0]
        assert (folder / "build" / f"{name}.min.js").stat().st_size > 10_000


def test_pytest_compiles_only_the_users_tests():
    Path("test_one.py").write_text("def test_one(): pass")
    Path("watched.py").write_text(
        "import sys, pytest\n"
        "log = open('compiled.txt', 'w', buffering=1)\n"
        "sys.addaudithook(lambda event, details: event == 'compile' and print(details[1], file=log))\n"
        "sys.exit(pytest.main(['test_one.py']))"
    )
    sh("python watched.py")
    compiled = {Path(name).name for name in Path("compiled.txt").read_text().splitlines() if name.endswith(".py")}
    assert compiled == {"test_one.py"}
