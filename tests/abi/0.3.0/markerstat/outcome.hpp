// What genes are ranked against: classes, trends and follow-up.

#ifndef MARKERSTAT_OUTCOME_HPP
#define MARKERSTAT_OUTCOME_HPP

#include <cstring>
#include <map>
#include <mutex>

#include "context.hpp"
#include "matrix.hpp"

namespace markerstat {

/// A class per sample, optionally with the samples' names.
class Labels : public detail::Record<mstat_labels> {
 public:
  detail::Input<mstat_ints> codes{&c().codes};
  detail::Input<mstat_names> names{&c().names};
  detail::Input<mstat_names> samples{&c().samples};

  Labels() = default;

  explicit Labels(const Ints &classes, const Names &sample_names = {}) {
    codes = classes;
    samples = sample_names;
  }

  explicit Labels(Ints::List classes, const Names &sample_names = {})
      : Labels(Ints(classes), sample_names) {}

  /// Classes by name. Their codes follow the names in byte order, and an empty name is missing.
  explicit Labels(const Names &classes, const Names &sample_names = {})
      : Labels(with_levels(classes, sorted(classes), sample_names)) {}

  /// Classes by name, with codes in the order of `levels`.
  static Labels with_levels(const Names &classes, const Names &levels,
                            const Names &sample_names = {}) {
    Codes known;
    detail::each_text(levels, [&](std::string_view level) {
      if (level.empty() || !known.emplace(level, int32_t(known.size())).second) {
        detail::refuse("levels", '"' + std::string(level) + "\" is empty or repeated");
      }
    });
    known[""] = missing;
    std::vector<int32_t> found;
    detail::each_text(classes, [&](std::string_view name) {
      const auto entry = known.find(name);
      if (entry == known.end()) detail::refuse("levels", "lack \"" + std::string(name) + '"');
      found.push_back(entry->second);
    });
    Labels labels(Ints(std::move(found)), sample_names);
    labels.names = levels;
    labels.by_name_ = true;
    return labels;
  }

  Labels(const Labels &other) : Labels() { *this = other; }
  Labels &operator=(const Labels &) = default;

  /// The codes, as the groups of a survival analysis.
  operator Ints() const { return codes; }

  /// The labels for a call. A context that counts from one gives the first name to code 1.
  Labels in(const Context &context) const {
    if (!by_name_ || !context.counts_from_one()) return *this;
    std::vector<int32_t> shifted(codes.begin(), codes.end());
    for (int32_t &code : shifted) code += code != missing;
    Labels labels = *this;
    labels.codes = std::move(shifted);
    labels.by_name_ = false;
    return labels;
  }

 private:
  using Codes = std::map<std::string_view, int32_t>;

  static Names sorted(const Names &classes) {
    Codes seen;
    detail::each_text(classes, [&](std::string_view name) { seen[name]; });
    seen.erase("");
    std::vector<std::string_view> levels;
    for (const auto &entry : seen) levels.push_back(entry.first);
    return levels;
  }

  bool by_name_ = false;
};

/// Follow-up, optionally with the samples' names. Set `entry` and `strata` where they apply.
class Survival : public detail::Record<mstat_survival> {
 public:
  detail::Input<mstat_doubles> time{&c().time};
  detail::Input<mstat_ints> event{&c().event};
  detail::Input<mstat_doubles> entry{&c().entry};
  detail::Input<mstat_ints> strata{&c().strata};
  detail::Input<mstat_names> samples{&c().samples};

  Survival() = default;

  Survival(const Doubles &times, const Ints &events, const Names &sample_names = {}) {
    time = times;
    event = events;
    samples = sample_names;
  }

  Survival(const Survival &other) : Survival() { *this = other; }
  Survival &operator=(const Survival &) = default;
};

/// A continuous outcome, such as age or dose, optionally with the samples' names.
class Trend : public detail::Record<mstat_numbers> {
 public:
  detail::Input<mstat_doubles> values{&c().values};
  detail::Input<mstat_names> samples{&c().samples};

  Trend() = default;

  explicit Trend(const Doubles &numbers, const Names &sample_names = {}) {
    values = numbers;
    samples = sample_names;
  }

  explicit Trend(Doubles::List numbers, const Names &sample_names = {})
      : Trend(Doubles(numbers), sample_names) {}

  Trend(const Trend &other) : Trend() { *this = other; }
  Trend &operator=(const Trend &) = default;
};

/// What genes are ranked against, with what the test allows for.
class Outcome {
 public:
  Labels classes;
  Survival survival;
  Matrix covariates;

  Outcome() = default;
  Outcome(const Labels &labels) : classes(labels) {}
  Outcome(const Trend &trend) : trend_(trend) {}
  Outcome(const Survival &follow_up, const Matrix &adjust_for = {})
      : survival(follow_up), covariates(adjust_for) {}

  /// The same classes as stages, for a test of trend.
  [[nodiscard]] Outcome ordered() const { return with(&Outcome::ordered_, true); }

  /// The same outcome, adjusted for a covariate in each row of a matrix.
  [[nodiscard]] Outcome adjusted_for(const Matrix &terms) const {
    return with(&Outcome::covariates, terms);
  }

  /// The same outcome, compared and permuted within blocks, such as donors or batches.
  [[nodiscard]] Outcome within(const Labels &strata) const {
    return with(&Outcome::strata_, strata);
  }

  /// The same outcome, for folds and resamples that keep each patient's samples together.
  [[nodiscard]] Outcome by_patient(const Labels &patient) const {
    return with(&Outcome::patient_, patient);
  }

  /// The outcome for a call; see `Labels::in`.
  Outcome in(const Context &context) const {
    Outcome outcome = *this;
    for (Labels *labels : {&outcome.classes, &outcome.strata_, &outcome.patient_}) {
      *labels = labels->in(context);
    }
    return outcome;
  }

  /// The C view, which is valid until this outcome changes or ends.
  operator mstat_outcome() const {
    mstat_design now;
    mstat_design_init(&now, sizeof now);
    now.classes = classes;
    now.ordered = ordered_;
    now.trend = trend_;
    now.survival = survival;
    now.covariates = covariates;
    now.strata = strata_;
    now.patient = patient_;
    // Threads may share an outcome, and so none may write a design that another is reading.
    const std::lock_guard<std::mutex> lock(design_.turn);
    if (std::memcmp(&design_.value, &now, sizeof now) != 0) design_.value = now;
    return mstat_design_outcome(&design_.value);
  }

 private:
  // Each outcome has its own, so copying leaves it alone.
  struct Design {
    Design() = default;
    Design(const Design &) {}
    Design &operator=(const Design &) { return *this; }
    mstat_design value{};
    std::mutex turn;
  };

  template <class Part>
  Outcome with(Part Outcome::*field, const Part &part) const {
    Outcome outcome = *this;
    outcome.*field = part;
    return outcome;
  }

  bool ordered_ = false;
  Trend trend_;
  Labels strata_, patient_;
  mutable Design design_;
};

}  // namespace markerstat

#endif  // MARKERSTAT_OUTCOME_HPP
