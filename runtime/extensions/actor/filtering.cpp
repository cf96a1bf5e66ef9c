// Shows a submission to each extension that filters, in the order of their names.

#include "runtime/extensions/actor/extensions_actor.hpp"
#include "runtime/extensions/guest/translation.hpp"

namespace troupe::hosting {
namespace {

constexpr size_t most_warnings = 20;

/// One that is restarting, or whose library is missing, shows no roles.
bool may_filter(const Context& context, const std::string& name, const ExtensionConfig& extension) {
  if (!runs_at(extension, {})) return false;
  const auto vitals = context.directory.vitals(extension_at({}, name).path);
  if (!vitals) return true;
  const auto status = vitals->summary().status;
  const auto roles = status.find("roles");
  return roles == status.end() ||
         std::get<std::string>(roles->second).find("filter") != std::string::npos;
}

}  // namespace

struct ExtensionsActor::Filtering {
  User owner;
  api::Submit request;
  bool is_update;
  SteadyTime due;
  Answer<Filter::Answer> answer;
  std::vector<std::string> warnings;
};

void ExtensionsActor::on(Filter& filter, const Answer<Filter::Answer>& answer) {
  filter_from("", std::make_shared<Filtering>(Filtering{filter.job.owner, *filter.job.request,
                                                        filter.is_update, users_due(), answer}));
}

void ExtensionsActor::filter_from(const std::string& after, const std::shared_ptr<Filtering>& job) {
  const auto cluster = config();
  const auto next =
      std::find_if(cluster->extensions.upper_bound(after), cluster->extensions.end(),
                   [&](const auto& it) { return may_filter(context(), it.first, it.second); });
  if (next == cluster->extensions.end()) {
    return job->answer(Vetted{std::move(job->request.spec), std::move(job->warnings)});
  }
  const auto shown = std::make_shared<ext::Submission>(submission_of(job->owner, job->request));
  shown->is_update = job->is_update;
  const auto changed = std::make_shared<JobSpec>(job->request.spec);
  const auto errand = [shown, changed](ext::Extension& it) {
    it.on_submit(*shown);
    impose(shown->terms, *changed);
  };
  consult(next->first, {Role::filter, errand, job->due},
          [=, this, name = next->first, fallback = next->second.fallback](const Verdict& verdict) {
            if (verdict.ending == Ending::done) {
              job->request.spec = std::move(*changed);
              shown->warnings.resize(std::min(shown->warnings.size(), most_warnings));
              std::ranges::transform(shown->warnings, std::back_inserter(job->warnings), tamed);
            } else if (verdict.ending == Ending::refused) {
              return job->answer(refusal_for(name, verdict));
            } else if (verdict.ending != Ending::not_its_role) {
              if (!fall_back(name, fallback, verdict, *job)) return;
            }
            filter_from(name, job);
          });
}

bool ExtensionsActor::fall_back(const std::string& name, Fallback fallback, const Verdict& verdict,
                                Filtering& job) const {
  const bool accepts = fallback == Fallback::accept;
  const auto text =
      about(name, verdict.cause) +
      (accepts ? "; the job goes on without its check"
               : "; the job is refused, and an administrator must see to the extension");
  log(LogLevel::warning, text);
  accepts ? job.warnings.push_back(text) : job.answer(Refusal{RefusalKind::wrong_state, text});
  return accepts;
}

bool may_filter(const Context& context) {
  const auto cluster = context.config.get();
  return std::ranges::any_of(cluster->extensions, [&](const auto& entry) {
    return may_filter(context, entry.first, entry.second);
  });
}

}  // namespace troupe::hosting
