#include "output/diagnostics.h"

#include "analysis/causes/diagnosis.h"
#include "base/containers.h"
#include "output/formats.h"

namespace wg::output {

std::vector<DiagnosticPlace> places_of(const analysis::Cause& cause, const report::Report& report) {
  return base::transformed(cause.places, [&](const analysis::CausePlace& place) {
    const auto kernel =
        std::ranges::find_if(report.kernels(), [&](const auto& some) { return some.second.mangled == place.kernel; });
    return DiagnosticPlace{report.place_at(place.file, place.line),
                           kernel == report.kernels().end() ? nullptr : &kernel->second, place.role};
  });
}

bool is_selected(const analysis::Cause& cause, const report::Report& report, const Selection& selection) {
  if (selection.kernel.empty()) return true;
  const auto wanted = selected_kernel_set(report, selection);
  return std::ranges::any_of(places_of(cause, report),
                             [&](const auto& place) { return wanted.contains(place.kernel); });
}

std::vector<Diagnostic> diagnostics_of(const report::Report& report, const Selection& selection) {
  std::vector<Diagnostic> all;
  const analysis::Diagnosis diagnosis(report);
  for (const analysis::Cause& cause : diagnosis.causes()) {
    if (cause.places.empty() || !is_selected(cause, report, selection)) continue;
    all.push_back({std::string(cause.id), cause.message, cause.fix_with_command(), places_of(cause, report)});
  }
  for (const analysis::Finding& finding : selected_findings(report, selection)) {
    const analysis::Advice& advice = finding.advice;
    const DiagnosticPlace place{advice.place, finding.launch ? finding.launch->kernel : nullptr};
    all.push_back({advice.id, finding_text(finding), advice.fix, {place}, advice});
    for (const report::Place& other : advice.other_places)
      all.back().places.push_back({other, place.kernel, "the same fix is needed"});
  }
  return all;
}

void write_advice_lines(Page& page, const report::Report& report, const Selection& selection) {
  const auto where = [&](const report::Place& place) {
    return Span(place.line == 0 ? "warpglass:" : format("{}:{}:", source_path(place.file, report.run()), place.line),
                Tone::strong);
  };
  for (const Diagnostic& diagnostic : diagnostics_of(report, selection)) {
    const Span start = where(diagnostic.places.front().place);
    page.line({start, diagnostic.is_bug() ? Span(" error: ", Tone::problem) : Span(" warning: ", Tone::warning),
               diagnostic.message, " [" + diagnostic.id + "]"});
    for (const DiagnosticPlace& related : std::span(diagnostic.places).subspan(1)) {
      if (related.place.line != 0) page.line({where(related.place), " note: " + related.role + " here"});
    }
    page.line({start, " note: " + diagnostic.fix});
  }
}

}  // namespace wg::output
