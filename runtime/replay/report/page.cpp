#include "runtime/replay/report/page.hpp"

#include <fmt/core.h>

#include "protocol/records/text.hpp"
#include "runtime/replay/report/plots.hpp"
#include "runtime/replay/report/summary.hpp"

namespace troupe::replay {
namespace {

constexpr size_t colours = 8;

constexpr std::string_view style_sheet = R"css(
:root { color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --ink: #1c2128; --soft: #59636e; --rule: #e2e5e9; --best: #e2f4e8;
  --c0: #6e7781; --c1: #0072b2; --c2: #d98200; --c3: #009e73;
  --c4: #c2569a; --c5: #7a5cd6; --c6: #cf3a2c; --c7: #3fa9e0; }
@media (prefers-color-scheme: dark) { :root {
  --page: #0f1318; --card: #191f27; --ink: #e6edf3; --soft: #9ba6b2; --rule: #2c343f; --best: #1b3a2a;
  --c0: #a7b0ba; --c1: #4da8f0; --c2: #f2ad3c; --c3: #37cc9d;
  --c4: #e88bc4; --c5: #ab96f5; --c6: #f7756a; --c7: #a5e0ff; } }
* { box-sizing: border-box; }
body { max-width: 1200px; margin: 0 auto; padding: 28px 20px; background: var(--page);
  color: var(--ink); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { margin: 0; font-size: 26px; }
h2 { margin: 0; font-size: 16px; }
p { margin: 2px 0 8px; color: var(--soft); }
figure p, section p, footer p { font-size: 13px; }
section, figure { min-width: 0; margin: 0; padding: 16px; background: var(--card);
  border: 1px solid var(--rule); border-radius: 10px; }
section { margin-top: 18px; }
section p { margin: 10px 0 0; }
footer { margin-top: 18px; }
main { display: grid; grid-template-columns: 1fr 1fr; gap: 16px; }
.wide { grid-column: 1 / -1; }
@media (max-width: 860px) { main { grid-template-columns: 1fr; } }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 10px; text-align: right; white-space: nowrap;
  border-bottom: 1px solid var(--rule); }
thead th { color: var(--soft); font-size: 13px; }
tr > :first-child { text-align: left; }
.best { background: var(--best); font-weight: 600; }
nav { position: sticky; top: 0; display: flex; flex-wrap: wrap; gap: 4px 22px; padding: 14px 4px;
  background: var(--page); }
label { cursor: pointer; }
input { margin: 0 8px 0 0; vertical-align: -1px; accent-color: var(--c); }
i { display: inline-block; width: 22px; margin-right: 8px; vertical-align: middle;
  border-top: 3px var(--line, solid) var(--c); }
svg { display: block; width: 100%; min-width: 420px; }
.wide svg { min-width: 780px; }
svg text { fill: var(--soft); font-size: 12px; }
.grid { stroke: var(--rule); }
.axis { fill: none; stroke: var(--soft); }
polyline { fill: none; stroke: var(--c); stroke-width: 2; stroke-linejoin: round;
  stroke-dasharray: var(--dashes, none); }
.wide polyline { stroke-width: 1.5; }
circle { fill: var(--c); stroke: var(--card); }
)css";

/// Each policy's colour, and the rule by which its check box hides its lines.
std::string series_styles(size_t count) {
  std::string css;
  for (size_t i = 0; i < count; ++i) {
    // Grey is for the first of several, which the others are measured against.
    css += fmt::format(".s{} {{ --c: var(--c{});{} }}\n", i, count == 1 ? 1 : i % colours,
                       i < colours ? "" : " --line: dashed; --dashes: 6 4;");
    css += fmt::format("body:has(#show{0}:not(:checked)) svg .s{0} {{ display: none; }}\n", i);
  }
  return css;
}

std::string summary_table(const Workload& workload, const std::vector<Schedule>& schedules) {
  std::vector<Summary> summaries;
  summaries.reserve(schedules.size());
  for (const auto& schedule : schedules) {
    summaries.push_back(summary_of(schedule, workload.skipped_count()));
  }
  const auto columns = columns_of(summaries);
  std::string html = "<div class=\"scroll\"><table>\n<thead><tr>";
  for (const auto& column : columns) html += "<th>" + escaped(column.heading) + "</th>";
  html += "</tr></thead>\n<tbody>\n";
  for (size_t row = 0; row < summaries.size(); ++row) {
    html += fmt::format(R"(<tr><th scope="row" class="s{}"><i></i>{}</th>)", row,
                        escaped(columns.front().cells[row]));
    for (size_t i = 1; i < columns.size(); ++i) {
      const bool is_best = !columns[i].is_best.empty() && columns[i].is_best[row];
      html += fmt::format("<td{}>{}</td>", is_best ? " class=\"best\"" : "",
                          escaped(columns[i].cells[row]));
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

std::string legend_of(const std::vector<Schedule>& schedules) {
  std::string html = "<nav aria-label=\"Policies to show\">\n";
  for (size_t i = 0; i < schedules.size(); ++i) {
    html += fmt::format(
        "<label class=\"s{0}\"><input type=\"checkbox\" id=\"show{0}\" "
        "checked><i></i>{1}</label>\n",
        i, escaped(schedules[i].policy));
  }
  return html + "</nav>\n";
}

std::string paragraph(std::string_view text) { return "<p>" + escaped(text) + "</p>\n"; }

std::string description_of(const Workload& workload) {
  int64_t millicpus = 0;
  for (const auto& node : workload.nodes) millicpus += node.facts.capacity.millicpus;
  auto text = fmt::format("{} {} on {}", grouped_digits(workload.jobs.size()),
                          workload.jobs.size() == 1 ? "job" : "jobs", cpus_text(millicpus));
  if (workload.nodes.size() > 1) text += " in " + counted(workload.nodes.size(), "node");
  if (!workload.jobs.empty()) {
    text += ", submitted over " +
            to_text(workload.jobs.back().submitted - workload.jobs.front().submitted);
  }
  return text + (workload.skipped.empty() ? "." : ". Skipped: " + workload.skipped_text() + '.');
}

}  // namespace

std::string page_of(const Workload& workload, const std::vector<Schedule>& schedules) {
  auto html = fmt::format(R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Replay of {0}</title>
<style>{1}{2}</style>
</head>
<body>
<header><h1>Replay of {0}</h1>{3}</header>
<section>
)html",
                          escaped(workload.name), style_sheet, series_styles(schedules.size()),
                          paragraph(description_of(workload)));
  html += summary_table(workload, schedules);
  html += paragraph(
      "Median, 95% and longest are of waits. Slowdown is the mean of (wait + run) / run, where a "
      "run counts as at least 10 s and a slowdown as at least 1.");
  for (const auto& schedule : schedules) {
    for (const auto& remark : remarks_on(schedule)) html += paragraph("Left out: " + remark);
  }
  html += "</section>\n" + legend_of(schedules) + "<main>\n";
  for (const auto& chart : plots_of(schedules)) html += html_of(chart);
  html += "</main>\n<footer>\n";
  if (!workload.credits.empty()) {
    html += paragraph("The trace's header credits " + join(workload.credits, "; ") + '.');
  }
  return html + paragraph("Made by troupe replay.") + "</footer>\n</body>\n</html>\n";
}

}  // namespace troupe::replay
