warpglass_guest(gpu wg_binary wg_cupti wg_nvtx wg_record)
