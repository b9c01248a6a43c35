import zipfile

from playwright.sync_api import expect

from leakcore.demo.wells import synthetic_wells
from leakcore.store.workspace import Workspace
from leakcore.wells.inventory import inventory
from tests.browser.driving import choose, download, go, open_tab, press, settle, upload, visit


def test_an_inventory_is_refreshed_undone_ranked_and_backed_up(page, dashboard, tmp_path):
    may = synthetic_wells(120, tested=False).table
    may.to_csv(tmp_path / "may.csv", index=False)
    may[20:].assign(licensee=may["licensee"].astype("str").mask(may.index == 25, "Acme")).to_csv(
        tmp_path / "june.csv", index=False
    )
    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "may.csv")
    page.get_by_text("Or only add them to the register").click()
    press(page, "Add to the register")
    expect(
        page.get_by_role("alert").or_(page.get_by_role("status")).filter(has_text="120 wells added")
    ).to_be_visible()

    go(page, "Upload")
    upload(page, tmp_path / "june.csv")
    page.get_by_text("Or only add them to the register").click()
    page.get_by_text("Replace the inventory").click()
    settle(page)
    press(page, "Add to the register")
    assert download(page, "CSV").read_text().count("retired") == 20
    press(page, "Compare the lists")
    expect(page.get_by_text("entered the top 50")).to_be_visible()
    for name in ("Wells", "Tests", "Samples", "Activity", "Imports"):
        open_tab(page, name)

    press(page, "Undo")
    assert len(inventory(dashboard.workspace.register(synthetic=True))) == 120
    choose(page, "Import", "june.csv")
    press(page, "Restore")
    press(page, "Rank all wells")
    assert [run.rows for run in dashboard.workspace.runs()] == [100]

    go(page, "Workspace")
    press(page, "Prepare a backup")
    with zipfile.ZipFile(download(page, "Download the backup", menu=None)) as archive:
        archive.extractall(tmp_path / "restored")
    assert len(Workspace(tmp_path / "restored").runs()[0].results()) == 100
