warpglass_test(platform wg_record)
