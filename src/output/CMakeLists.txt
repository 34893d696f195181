find_package(nlohmann_json REQUIRED)
warpglass_library(output wg_analysis nlohmann_json::nlohmann_json)
