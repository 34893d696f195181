#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "record/reader.h"
#include "report/external_sort.h"
#include "report/from_records.h"
#include "report/launch_order.h"

namespace wg::report {

// One process's records on their way into a report, with the rows that its own numbers stand for.
struct RecordFile {
  RecordFile(const std::string& path, Id process) : path(path), reader(path), process(process) {}

  std::string path;
  record::Reader reader;
  std::optional<Id> process;  // None for the launcher's file.
  std::map<uint64_t, platform::Bytes> cubins;
  std::map<record::LaunchKey, record::Launch> interim_launches;  // That never got their last record.
  std::vector<record::Frame> sources;
  std::vector<record::Frame> samples;
  std::vector<record::Frame> stacks;
  uint64_t frames_with_metrics = 0;  // From its start to the last that has any. A long run may have them only early on.
};

// Remembers the row for each of a file's texts.
class TextRows {
 public:
  template <class Find>
  Id get(const record::Reader& reader, record::TextId text, Find find) {
    const std::string_view content = reader.text(text);
    if (content.empty()) text = 0;  // Also keeps a damaged id from sizing the table.
    if (text >= rows_.size()) rows_.resize(text + 1);
    if (rows_[text] == 0) rows_[text] = find(content);
    return rows_[text];
  }

 private:
  std::vector<Id> rows_;
};

struct StackOfCall {
  Id process;
  int64_t correlation;
  uint64_t digest;

  std::pair<Id, int64_t> key() const { return {process, correlation}; }
};
using StacksOfCalls = ExternalSort<StackOfCall>;

// Reads all but the metrics. The launcher's file fills in `run`.
void read_events(RecordFile& file, RunRow& run, LaunchOrder& launches, StacksOfCalls& stacks, Writer& writer);

// Reads a file a second time for its metrics, once its launches have their ids.
void read_metrics(const RecordFile& file, Writer& writer, const SiteResolver& resolve_site);

// After that for all files: adds the counts that were simulated on a GPU, to the launches that counters do not cover.
void read_samples(const std::list<RecordFile>& files, Writer& writer);
// Their counts for each instruction, given the launch for each sample's key.
void read_sampled_sites(const RecordFile& file, const std::map<record::LaunchKey, Id>& launches, Writer& writer);

// Once the launches have their ids.
void read_stacks(const std::list<RecordFile>& files, StacksOfCalls& calls, Writer& writer);

// Stores the recorded text of each file that an instruction names. One that is not as it was compiled gets evidence
// in place of its text.
void read_sources(const std::list<RecordFile>& files, Writer& writer);

}  // namespace wg::report
