#include "import/input.h"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <cstring>
#include <filesystem>
#include <utility>

namespace wg::import {
namespace {

constexpr size_t buffer_bytes = size_t{64} << 10;

// pzstd starts with a frame that is to be skipped.
bool starts_as_zstd(std::string_view bytes) {
  uint32_t magic = 0;
  std::memcpy(&magic, bytes.data(), std::min(bytes.size(), sizeof magic));
  return magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

}  // namespace

void Input::Close::operator()(gzFile_s* file) const { gzclose(file); }
void Input::Close::operator()(ZSTD_DCtx_s* context) const { ZSTD_freeDCtx(context); }

Input::Input(const std::string& path, OnProgress on_progress)
    : file_(gzopen(path.c_str(), "rbe")),
      on_progress_(std::move(on_progress)),
      buffer_(buffer_bytes),
      rest_(buffer_.data(), buffer_.data()) {
  if (file_ == nullptr) throw Unreadable(std::strerror(errno));
  file_bytes_ = std::filesystem::file_size(path);
  if (!starts_as_zstd(buffered())) return;
  zstd_.reset(ZSTD_createDCtx());
  packed_buffer_ = std::exchange(buffer_, std::vector<char>(buffer_bytes));
  packed_ = std::exchange(rest_, std::string_view(buffer_.data(), buffer_.data()));
  bytes_read_ = 0;
}

size_t Input::read_file(std::span<char> into) {
  const int size = std::max(0, gzread(file_.get(), into.data(), into.size()));
  on_progress_(static_cast<double>(gzoffset(file_.get())) / static_cast<double>(file_bytes_ + 1));
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_OK || size > 0) return size;
  problem_ = error == Z_ERRNO       ? std::strerror(errno)
             : error == Z_BUF_ERROR ? "its compressed data is cut short"
                                    : "its compressed data is corrupt";
  return 0;
}

size_t Input::read_zstd(std::span<char> into) {
  ZSTD_outBuffer output{into.data(), into.size(), 0};
  while (output.pos == 0 && problem_.empty()) {
    if (packed_.empty()) packed_ = {packed_buffer_.data(), read_file(packed_buffer_)};
    if (packed_.empty() && !is_within_frame_) break;
    ZSTD_inBuffer input{packed_.data(), packed_.size(), 0};
    const size_t result = ZSTD_decompressStream(zstd_.get(), &output, &input);
    packed_.remove_prefix(input.pos);
    is_within_frame_ = result != 0;
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
      problem_ = "it was compressed with a window of over 128 MiB. Unpack it with zstd -d --long=31";
    } else if (ZSTD_isError(result) != 0) {
      problem_ = "its compressed data is corrupt";
    } else if (input.size == 0 && output.pos == 0 && is_within_frame_) {
      problem_ = "its compressed data is cut short";
    }
  }
  return output.pos;
}

bool Input::refill() {
  if (!problem_.empty()) return false;
  std::memmove(buffer_.data(), rest_.data(), rest_.size());
  const std::span<char> room = std::span(buffer_).subspan(rest_.size());
  const size_t size = zstd_ ? read_zstd(room) : read_file(room);
  rest_ = {buffer_.data(), rest_.size() + size};
  bytes_read_ += size;
  return size > 0;
}

bool Input::consume(uint64_t size, std::string* bytes) {
  if (bytes != nullptr) bytes->clear();
  while (size > 0 && !buffered().empty()) {
    const std::string_view part = rest_.substr(0, size);
    if (bytes != nullptr) *bytes += part;
    take(part.size());
    size -= part.size();
  }
  return size == 0;
}

void Input::skip_byte_order_mark() {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  if (ahead(mark.size()).starts_with(mark)) take(mark.size());
}

}  // namespace wg::import
