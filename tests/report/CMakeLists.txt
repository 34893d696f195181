warpglass_test(report wg_report)
