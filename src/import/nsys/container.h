// The layout of .nsys-rep and .qdrep files, which docs/importing.md credits. A table of sections stands at the end. The
// section of events is a row of frames, each one protobuf message: two about the session, then the events in batches,
// the strings, and a few about threads and GPUs.
#pragma once

#include <fstream>
#include <functional>
#include <string>

#include "import/sink.h"

namespace wg::import {

class NsysContainer {
 public:
  using Visit = std::function<void(std::string_view message)>;

  // Throws Unreadable. Damage that is met later is noted in `sink`.
  NsysContainer(const std::string& path, Sink& sink);

  // Empty if there is no such section.
  std::string section(std::string_view name);

  // Each is called once, in this order. The first two throw Unreadable.
  std::string session();
  void visit_strings(const Visit& visit);
  void visit_descriptions(const Visit& visit);
  void visit_events(const Visit& visit);

 private:
  struct Extent {
    uint64_t start = 0;
    uint64_t end = 0;
  };

  void read_contents(uint64_t file_bytes);
  void read_at(uint64_t offset, uint64_t size, std::string& bytes);
  // These move `within` past the frame. What is returned is valid until the next frame is read.
  uint64_t take_length(Extent& within);
  std::string_view take_frame(Extent& within, bool is_packed);
  void visit_frames(Extent& within, bool are_packed, const Visit& visit);

  Sink& sink_;
  std::ifstream file_;
  ByName<Extent> sections_;
  Extent events_;  // With the frames about the session.
  Extent tail_;
  bool is_packed_ = false;
  std::string stored_;
  std::string unpacked_;
};

}  // namespace wg::import
