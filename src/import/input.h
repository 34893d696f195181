#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/import.h"

struct gzFile_s;
struct ZSTD_DCtx_s;

namespace wg::import {

// A file read from start to end through a small buffer, and unpacked on the way if gzip or zstd packed it.
class Input {
 public:
  Input(const std::string& path, OnProgress on_progress);  // Throws Unreadable.

  // The next bytes, not yet taken. Empty only at the end.
  std::string_view buffered() {
    if (rest_.empty()) refill();
    return rest_;
  }
  // The same, but at least `size` of them unless the file ends first. `size` is far less than the buffer's.
  std::string_view ahead(size_t size) {
    while (rest_.size() < size && refill()) {
    }
    return rest_;
  }
  void take(size_t size) { rest_.remove_prefix(size); }
  uint64_t position() const { return bytes_read_ - rest_.size(); }

  // Each is false if the file ends first. Memory grows with the bytes that are there, not with `size`.
  bool read(size_t size, std::string& bytes) { return consume(size, &bytes); }
  bool skip(uint64_t size) { return consume(size, nullptr); }

  void skip_byte_order_mark();

  // Why the file ended early, if it did.
  const std::string& problem() const { return problem_; }

 private:
  struct Close {
    void operator()(gzFile_s* file) const;
    void operator()(ZSTD_DCtx_s* context) const;
  };

  bool refill();
  size_t read_file(std::span<char> into);
  size_t read_zstd(std::span<char> into);
  bool consume(uint64_t size, std::string* bytes);

  std::unique_ptr<gzFile_s, Close> file_;
  uint64_t file_bytes_;
  OnProgress on_progress_;
  std::unique_ptr<ZSTD_DCtx_s, Close> zstd_;
  std::vector<char> packed_buffer_;
  std::string_view packed_;
  bool is_within_frame_ = false;
  std::vector<char> buffer_;
  std::string_view rest_;
  uint64_t bytes_read_ = 0;
  std::string problem_;
};

}  // namespace wg::import
