#include "import/string_table.h"

namespace wg::import {
namespace {

constexpr size_t most_recent_bytes = size_t{8} << 20;

}  // namespace

const std::string& StringTable::operator[](report::Maybe id) {
  static const std::string none;
  if (!id) return none;
  if (recent_bytes_ > most_recent_bytes) {
    recent_strings_.clear();
    recent_bytes_ = 0;
  }
  const auto [entry, is_new] = recent_strings_.try_emplace(*id);
  if (!is_new) return entry->second;
  for (auto& row = scratch_.query("SELECT text FROM string WHERE id = ?", id); row.step();) entry->second = row.text(0);
  recent_bytes_ += entry->second.size() + sizeof *entry;
  return entry->second;
}

}  // namespace wg::import
