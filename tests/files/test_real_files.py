import csv
from pathlib import Path

from shell import TIME, Shell, values_of

REPORTS = Path(__file__).resolve().parents[3] / "shared/reports"


class RealFiles(Shell):
    def test_launches_and_their_time(self):
        if not REPORTS.is_dir():
            self.skipTest("../shared/reports is absent")
        for row in csv.DictReader((REPORTS / "expected.tsv").read_text().splitlines(), delimiter="\t"):
            if row["kernel_ns"]:
                launches = self.show(REPORTS / row["file"])["launches"]
                self.assertEqual((len(launches), sum(values_of(launch)[TIME] for launch in launches)),
                                 (int(row["launches"]), int(row["kernel_ns"])), row["file"])
