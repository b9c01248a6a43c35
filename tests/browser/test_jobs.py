from playwright.sync_api import expect

from leakcore.demo.wells import synthetic_wells
from leakcore.tables.writing import write_table
from tests.browser.driving import settle, tab, upload, visit


def test_a_second_tabs_job_queues_and_a_reloaded_tab_finds_its_own(page, browser, dashboard, tmp_path):
    with tab(browser, dashboard) as second:
        for each, name, wells in ((page, "first.csv", 60), (second, "second.csv", 50)):
            write_table(synthetic_wells(wells, wells, tested=False).table, tmp_path / name)
            visit(each, dashboard, "/upload")
            upload(each, tmp_path / name)
        # The first job cannot save its run while the register is held.
        with dashboard.workspace.register(synthetic=True).transaction():
            page.get_by_role("button", name="Rank wells").click()
            expect(page.get_by_text("Ranking first")).to_be_visible()
            second.get_by_role("button", name="Rank wells").click()
            expect(second.get_by_text("number 1 in the queue")).to_contain_text("Ranking second")
            second.reload()
            expect(second.get_by_text("number 1 in the queue")).to_contain_text("Ranking first")
        for each, wells in ((page, 60), (second, 50)):
            expect(each.get_by_text(f"of {wells} wells")).to_be_visible()
            settle(each)
            assert "job=" not in each.url
