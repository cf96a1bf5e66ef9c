#include "config/gpu_list.hpp"

#include <algorithm>

#include "config/diagnostic.hpp"
#include "config/scan.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {

void GpuList::add(const std::string& type, int64_t more) {
  if (more > 0 && (!type.empty() || !types.empty())) {
    types.resize(count);
    types.resize(count + more, type);
  }
  count += more;
}

bool is_gpu_type(std::string_view text) {
  constexpr size_t longest = 64;
  return is_plain_name(text) && text.size() <= longest && text == lower(text) &&
         (is_letter(text.front()) || is_digit(text.front()));
}

GpuList parse_gpu_list(std::string_view text) {
  GpuList list;
  for (const auto entry : split(text, ",")) {
    const auto fields = split(trim(entry), ":");
    const auto type = fields.size() > 1 ? lower(fields.front()) : "";
    if (fields.size() > 2 || !is_number(fields.back()) ||
        (fields.size() == 2 && !is_gpu_type(type))) {
      fail_expecting("a number of GPUs, or their types as in a100:2,v100:2", text);
    }
    const auto more = parse_number<int64_t>(fields.back());
    if (!more || *more > most_node_gpus - list.count) {
      fail_expecting("at most " + counted(most_node_gpus, "GPU"), text);
    }
    list.add(type, *more);
  }
  return list;
}

std::string gpu_list_text(const std::vector<std::string>& types) {
  std::vector<std::string> runs;
  for (auto run = types.begin(); run != types.end();) {
    const auto next =
        std::find_if(run, types.end(), [&](const auto& type) { return type != *run; });
    runs.push_back((run->empty() ? "" : *run + ':') + std::to_string(next - run));
    run = next;
  }
  return join(runs, ",");
}

}  // namespace troupe::config
