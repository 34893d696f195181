#include "run/site_resolver.h"

#include <memory>

#include "base/format.h"
#include "binary/disassembly.h"
#include "binary/line_table.h"
#include "platform/cuda_paths.h"

namespace wg::run {
namespace {

class CubinSites {
 public:
  report::Disassembly resolve(platform::Bytes bytes, std::string_view function, uint64_t offset) {
    report::Disassembly code;
    try {
      Cubin& cubin = cubins_.try_emplace(bytes.data(), bytes).first->second;
      if (const auto place = cubin.lines.find(function, offset))
        code = {std::string(place->file), place->line, {}, std::string(place->calls)};
      const binary::Disassembly& listing = listing_of(cubin, function);
      if (const auto instruction = listing.find(offset); instruction != listing.end())
        code.instruction = instruction->second;
    } catch (const std::runtime_error&) {
      // The counts are still worth having without their lines.
    }
    return code;
  }

 private:
  struct Cubin {
    explicit Cubin(platform::Bytes content) : bytes(content), elf(content), lines(elf) {}

    platform::Bytes bytes;
    binary::ElfFile elf;
    binary::LineTable lines;
    std::string path;
    std::map<std::string, binary::Disassembly, std::less<>> listings;
  };

  const binary::Disassembly& listing_of(Cubin& cubin, std::string_view function) {
    const auto [entry, is_new] = cubin.listings.try_emplace(std::string(function));
    if (!is_new) return entry->second;
    static const std::optional<std::string> nvdisasm = platform::find_toolkit_program("nvdisasm");
    if (!nvdisasm) return entry->second;
    if (cubin.path.empty()) {
      if (!folder_) folder_.emplace();
      cubin.path = format("{}/{}.cubin", folder_->path(), ++files_);
      platform::write_file(cubin.path, platform::text_of(cubin.bytes));
    }
    return entry->second = binary::disassemble(*nvdisasm, cubin.path, cubin.elf, function);
  }

  std::map<const std::byte*, Cubin> cubins_;
  std::optional<platform::TemporaryFolder> folder_;
  size_t files_ = 0;
};

}  // namespace

report::SiteResolver make_site_resolver() {
  return [sites = std::make_shared<CubinSites>()](platform::Bytes cubin, std::string_view function, uint64_t offset) {
    return sites->resolve(cubin, function, offset);
  };
}

}  // namespace wg::run
