warpglass_guest(gpu wg_cupti wg_nvtx wg_record)
