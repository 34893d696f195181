// Resources as blocks of JSON in the exported page, which are parsed only when needed.
#pragma once

#include <set>

#include "server/resources/resources.h"

namespace wg::server {

// Thrown when a part reaches its share of the file.
struct NoRoom {};

class Bundle {
 public:
  Bundle(std::ostream& out, std::span<const NamedReport> reports) : out_(out), resources_(reports) {}

  void allow(uint64_t bytes) { most_bytes_ = bytes; }
  uint64_t bytes() const { return bytes_; }
  bool has(const std::string& key) const { return keys_.contains(key); }

  // Writes the resource, unless that has been done.
  Json add(const std::string& key);
  void add_list(const std::string& key, const std::function<void(const Json& row)>& visit = {});
  void write(const std::string& key, const Json& resource);

 private:
  void write_block(const std::string& key, std::string_view attributes, std::string_view json);

  std::ostream& out_;
  Resources resources_;
  std::set<std::string> keys_;
  // For launches, and for their metrics: the latest that was written whole, with its key.
  std::map<std::string, std::pair<std::string, Json>> models_;
  uint64_t bytes_ = viewer_page.size();
  uint64_t most_bytes_ = UINT64_MAX;
};

}  // namespace wg::server
