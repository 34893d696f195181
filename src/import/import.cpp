#include "import/import.h"

#include <fstream>

#include "base/text.h"
#include "binary/pe_file.h"
#include "import/lines.h"
#include "import/readers.h"
#include "platform/child.h"
#include "platform/file.h"

namespace wg::import {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view sqlite_signature = "SQLite format 3\0"sv;
constexpr std::string_view nsys_signature = "NVIDIA Tegra Profiler Report";
constexpr uint64_t most_unpacked_bytes = uint64_t{64} << 30;
constexpr size_t head_bytes = 4096;
constexpr size_t sqlite_application_id_offset = 68;

// As it is on the disk, where Input would unpack it.
std::string first_bytes(const std::string& path, size_t size) {
  std::string bytes(size, '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size));
  return bytes;
}

// Formats that people take for ours to read, and what to do instead.
void refuse_by_name(std::string_view head, const std::string& path) {
  if (head.starts_with("<?xml") && base::contains(head, "<session")) {
    throw Unreadable(
        "it is a saved Visual Profiler session, which only Visual Profiler can load. Open the file that nvprof -o "
        "wrote instead");
  }
  if (head.starts_with("version https://git-lfs")) throw Unreadable("it is a Git LFS pointer. Run: git lfs pull");
  if (head.starts_with("PK\3\4")) throw Unreadable("it is a zip archive or a workbook. Unpack it, or save it as CSV");
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) throw Unreadable("it is UTF-16. Save it as UTF-8");
  if (head.starts_with("\177ELF") || binary::is_pe(platform::bytes_of(head))) {
    throw Unreadable("it is a program. Profile it with: " + platform::shell_line({"warpglass", path}));
  }
}

void read_database(const std::string& path, Sink& sink) {
  ForeignDatabase database(path, sink);
  if (database.has("StringTable")) return read_nvprof(database, sink);
  if (database.has("StringIds") || database.has("EXPORT_META_DATA") || database.has("META_DATA_EXPORT")) {
    return read_nsys(database, sink);
  }
  throw Unreadable("it is an SQLite database, but not one of warpglass, nvprof or Nsight Systems");
}

void unpack(Input& input, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  for (std::string_view bytes; file && !(bytes = input.buffered()).empty(); input.take(bytes.size())) {
    if (input.position() > most_unpacked_bytes) throw Unreadable("it unpacks to over 64 GiB. Unpack it yourself");
    file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  }
  if (!file.flush()) throw Unreadable("there is no room to unpack it in the temporary folder");
}

// For the formats that cannot be read from start to end.
void read_unpacked(Input& input, const std::string& path, Sink& sink, void (*read)(const std::string&, Sink&)) {
  if (input.buffered().starts_with(first_bytes(path, sqlite_signature.size()))) return read(path, sink);
  const platform::TemporaryFolder folder;
  unpack(input, folder.path() + "/unpacked");
  if (!input.problem().empty()) sink.note_damage(input.problem());
  read(folder.path() + "/unpacked", sink);
}

// A log without any table may still say why it has none. False if no line is a profiler's.
bool read_messages(const std::string& path, Sink& sink) {
  bool announces_table = false;
  for (Lines lines(path, sink.on_progress); lines.next_plain();) {
    const std::string& line = lines.text();
    announces_table = line.ends_with("== Profiling result:") || (announces_table && !line.starts_with("No "));
    if (!line.starts_with("==")) continue;
    const std::string text = line.substr(std::min(line.size() - 1, line.find(' ')) + 1);
    const bool is_ncu_error = line.starts_with("==ERROR==") || line.starts_with("==WARNING== No kernels");
    if (is_ncu_error || line.starts_with("==PROF==")) sink.run.tool = "Nsight Compute";
    if (text.starts_with("NVPROF is profiling") || line.starts_with("======== Error: ")) sink.run.tool = "nvprof";
    if (is_ncu_error || text.starts_with("Error: ") || text.starts_with("Warning: ")) sink.note_message(text);
    if (line.starts_with("==PROF== Report: ") || text.starts_with("Generated result file: ")) {
      throw Unreadable("it is the log of a run whose results went to a file. Open that: " +
                       text.substr(text.find(": ") + 2));
    }
  }
  if (announces_table) throw Unreadable("it is a log of nvprof, but its table is missing or has lost its layout");
  return !sink.run.tool.empty();
}

void read_any(Input& input, const std::string& path, Sink& sink) {
  const std::string head(input.ahead(head_bytes).substr(0, head_bytes));
  if (head.empty()) throw Unreadable(input.problem().empty() ? "it is empty" : input.problem());
  refuse_by_name(head, path);
  if (head.starts_with(sqlite_signature)) return read_unpacked(input, path, sink, read_database);
  if (head.starts_with(nsys_signature)) return read_unpacked(input, path, sink, read_nsys_report);
  if (head.starts_with("NVR\0"sv)) return read_ncu_report(path, sink);
  if (read_pytorch_trace(input, sink) || read_ncu_csv(path, sink) || read_ncu_text(path, sink) ||
      read_nvprof_log(path, sink) || read_messages(path, sink)) {
    return;
  }
  throw Unreadable(
      "it is not a report of warpglass, Nsight Compute, Nsight Systems or nvprof, a PyTorch trace, or what ncu or "
      "nvprof "
      "prints (ncu's CSV needs a Kernel Name column)");
}

bool starts_as_report(std::string_view head) {
  return head.starts_with(sqlite_signature) && head.substr(0, sqlite_application_id_offset + 4).ends_with("WGLS");
}

}  // namespace

bool is_report(const std::string& path) { return starts_as_report(first_bytes(path, head_bytes)); }

void convert(const std::string& path, const std::string& report_path, const OnProgress& on_progress) {
  Input input(path, on_progress);
  if (starts_as_report(input.ahead(head_bytes))) {
    unpack(input, report_path);
    if (!input.problem().empty()) throw Unreadable(input.problem());
    return;
  }
  Sink sink(report_path, on_progress);
  read_any(input, path, sink);
  sink.finish();
}

}  // namespace wg::import
