import csv
import io

from samples import CSV_HEADER, DETAILS, as_ncu_writes, ncu_rows
from shell import SECTORS, TIME, Shell, ids_of, values_of


def as_spreadsheet_saves(rows, separator, ending="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


def with_values(change):
    return [DETAILS[0]] + [row[:-1] + [change(row[-1])] for row in DETAILS[1:]]


def one_value(unit, value):
    return [CSV_HEADER] + ncu_rows(0, ("Command line profiler metrics", TIME, unit, value))


class NcuCsv(Shell):
    def test_labels_and_units_become_metrics_in_base_units(self):
        first, _ = self.show(as_ncu_writes(DETAILS))["launches"]
        self.assertEqual((first["kernel"], first["grid"], first["block"]), ("scan", [64, 1, 1], [128, 2, 1]))
        values = values_of(first)
        self.assertEqual((values[TIME], values[SECTORS], values["dram__bytes.sum.per_second"]),
                         (1234500, 65536, 196.46e9))
        self.assertEqual(values["gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"], 61.84)

    def test_every_way_of_saving_it_gives_the_same(self):
        clean = as_ncu_writes(DETAILS)
        lines = clean.splitlines(keepends=True)
        german = with_values(lambda value: value.translate(str.maketrans(",.", ".,")))
        expected = self.show(clean)
        for name, text in {
            "program output": '[info] a "quote\n==PROF== Connected\n42, 43\nno line end' + clean + "done\n",
            "output between rows": "".join(lines[:3]) + "1,2,3\n\n" + "".join(lines[3:]),
            "header again": "".join(lines[:6] + lines[:1] + lines[6:]),
            "spreadsheet": "\ufeffA title\r\n,,,\r\n" + as_spreadsheet_saves(DETAILS + [[""] * 15], ","),
            "tabs": as_spreadsheet_saves(with_values(lambda value: value.replace(",", "")), "\t", "\r"),
            "German ncu": as_ncu_writes(german),
            "German spreadsheet": as_spreadsheet_saves(german, ";"),
            "French": as_spreadsheet_saves(with_values(lambda value: value.replace(",", "\u202f").replace(".", ",")),
                                           ";"),
            "columns moved, in capitals": as_spreadsheet_saves(
                [[cell.upper() for cell in CSV_HEADER[::-1]]] + [row[::-1] for row in DETAILS[1:]], ","),
            "sorted by metric": as_spreadsheet_saves(DETAILS[:1] + sorted(DETAILS[1:], key=lambda row: row[12]), ","),
            "no last line end": clean[:-1],
        }.items():
            self.assertEqual(self.show(text), expected, name)

    def test_runs_that_were_appended_stay_apart(self):
        text = as_ncu_writes(one_value("ns", "10") + one_value("ns", "20")[1:] + one_value("ns", "30"))
        self.assertEqual([values_of(launch)[TIME] for launch in self.show(text)["launches"]], [10, 20, 30])

    def test_a_number_with_two_readings_is_settled_or_refused(self):
        for text in (as_ncu_writes(one_value("ns", "117.344")), as_spreadsheet_saves(one_value("ns", "117,344"), ",")):
            self.assertEqual(values_of(self.show(text)["launches"][0])[TIME], 117344)
        self.refuses(["show", self.file(as_spreadsheet_saves(one_value("us", "3.584"), ";"))], "line 2: '3.584'")

    def test_cycles_and_the_clock_give_the_duration(self):
        rows = ncu_rows(0, ("", "sm__cycles_elapsed.avg", "cycle", "3,000"),
                        ("", "sm__cycles_elapsed.avg.per_second", "cycle/nsecond", "1.50"))
        self.assertEqual(values_of(self.show(as_ncu_writes([CSV_HEADER] + rows))["launches"][0])[TIME], 2000)

    def test_the_raw_page(self):
        start = ncu_rows(0, ())[0]
        text = as_ncu_writes([CSV_HEADER[:11] + [TIME, "dram__bytes_read.sum", "device__attribute_display_name",
                                                 SECTORS],
                              [""] * 11 + ["us", "Mbyte", "", "sector"],
                              start + ["3.584000", "1.50", "Some GPU", "n/a"]])
        report = self.show(text)
        values = values_of(report["launches"][0])
        self.assertEqual((values[TIME], values["dram__bytes_read.sum"], SECTORS in values), (3584, 1.5e6, False))
        self.assertEqual(report["devices"][0]["name"], "Some GPU")

    def test_the_log_of_a_failed_run_gives_its_error(self):
        causes = self.show("==PROF== Connected\n==ERROR== ERR_NVGPUCTRPERM - no permission\n")["causes"]
        self.assertEqual(ids_of(causes), ["import-empty"])
        self.assertIn("ERR_NVGPUCTRPERM", causes[0]["message"])
