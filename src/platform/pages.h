// Zeroed memory straight from the system, which costs nothing until it is touched.
#pragma once

#include <cstddef>

namespace wg::platform {

class Pages {
 public:
  explicit Pages(size_t size);  // Throws std::bad_alloc.
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  std::byte* data() const { return data_; }

 private:
  std::byte* data_;
  size_t size_;
};

}  // namespace wg::platform
