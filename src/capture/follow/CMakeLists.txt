warpglass_guest(follow wg_record)
