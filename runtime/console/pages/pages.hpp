#pragma once

#include "runtime/console/model/page.hpp"

namespace troupe::console {

/// Of the whole cluster, or of one node.
PagePointer actors_page(std::optional<std::string> node = {});
PagePointer actor_page(std::string path);
PagePointer trace_page(std::string path);
/// The keys that go with an actor, wherever it is shown.
void bind_actor(std::vector<Binding>& bindings, const std::string& path);

/// The queue, or the elements of an array, or the jobs on a node.
PagePointer jobs_page(api::ListJobs scope = {}, std::string title = "Jobs");
PagePointer job_page(JobRef job);
PagePointer output_page(JobRef job);
void bind_job(std::vector<Binding>& bindings, const Job& job);
/// The stages of its last attempt, as bars on one time axis.
std::vector<Line> timeline_of(const api::JobView& view, Instant now, size_t width);

PagePointer nodes_page();
PagePointer evaluations_page();
PagePointer overview_page();
PagePointer help_page(const std::vector<Binding>& bindings);

/// Binds `s` and `S`, which step through the orders.
template <class Order>
void bind_sorting(std::vector<Binding>& bindings, Order& order) {
  constexpr auto count = names_of<Order>.size();
  const auto step = [&order](size_t by) {
    return Adjust{[&order, by] { order = Order((static_cast<size_t>(order) + by) % count); }, true};
  };
  bindings.push_back({U's', "sort", step(1)});
  bindings.push_back({U'S', "", step(count - 1)});
}

}  // namespace troupe::console
