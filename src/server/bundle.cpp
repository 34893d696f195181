#include "server/bundle.h"

namespace wg::server {
namespace {

// Adds each value of `now` that is not as in `model`, after the path to it.
void add_changes(const Json& model, const Json& now, Json& path, Json& changes) {
  if (model == now) return;
  const auto has_key = [&](const auto& member) { return model.contains(member.key()); };
  const bool is_alike = now.is_structured() && model.type() == now.type() && model.size() == now.size() &&
                        (now.is_array() || std::all_of(now.items().begin(), now.items().end(), has_key));
  if (!is_alike) return changes.push_back(Json::array({path, now}));
  for (size_t index = 0; const auto& member : now.items()) {
    path.push_back(member.key());
    add_changes(now.is_array() ? model[index++] : model[member.key()], member.value(), path, changes);
    path.erase(path.size() - 1);
  }
}

}  // namespace

Json Bundle::add(const std::string& key) {
  Json resource = resources_.get(key);
  if (!has(key)) write(key, resource);
  return resource;
}

void Bundle::add_list(const std::string& key, const std::function<void(const Json& row)>& visit) {
  for (int64_t page = 0, pages = 1; page < pages; ++page) {
    const Json list = add(format("{}/{}", key, page));
    pages = (list["total"].get<int64_t>() - 1) / list["size"].get<int64_t>() + 1;
    if (visit) std::ranges::for_each(list["rows"], visit);
  }
}

// The launches of a kernel differ in little but their times, so most are written as changes to an earlier one.
void Bundle::write(const std::string& key, const Json& resource) {
  Arguments parts(key);
  parts.word();
  const std::string kind(parts.word()), whole = to_text(resource);
  if (kind != "launch" && kind != "metrics") return write_block(key, "", whole);
  if (const auto model = models_.find(kind); model != models_.end()) {
    Json path = Json::array(), changes = Json::array();
    add_changes(model->second.second, resource, path, changes);
    if (const std::string text = to_text(changes); text.size() < whole.size() / 4)
      return write_block(key, format(R"( data-like="{}")", model->second.first), text);
  }
  write_block(key, "", whole);
  models_[kind] = {key, resource};
}

void Bundle::write_block(const std::string& key, std::string_view attributes, std::string_view json) {
  std::string block = format(R"(<script type="application/json" id="{}"{}>)", key, attributes);
  // Only "<" could end the block early.
  for (const char letter : json) letter == '<' ? block += "\\u003c" : block += letter;
  block += "</script>\n";
  if (bytes_ + block.size() > most_bytes_) throw NoRoom();
  bytes_ += block.size();
  keys_.insert(key);
  out_ << block;
}

}  // namespace wg::server
