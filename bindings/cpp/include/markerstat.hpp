// markerstat for C++17. The fields of options and results are documented in markerstat.h.
//
// Inputs borrow the caller's containers, which must outlive the call. Results own their memory,
// are cheap to copy, and may be shared between threads. Failures throw markerstat::Error.

#ifndef MARKERSTAT_HPP
#define MARKERSTAT_HPP

#include <markerstat.h>

#include <exception>
#include <functional>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace markerstat {

/// The integer that stands for a missing label, event or count.
inline constexpr int32_t missing = MSTAT_MISSING;

/// A failed call. Its text names the argument, the position and the cause.
class Error : public std::runtime_error {
 public:
  Error(mstat_status status, const std::string &message,
        mstat_error_code code = MSTAT_ERROR_CODE_INVALID, std::string argument = {})
      : std::runtime_error(message), status_(status), code_(code), argument_(std::move(argument)) {}
  mstat_status status() const noexcept { return status_; }
  mstat_error_code code() const noexcept { return code_; }
  /// The name of the argument or option at fault; empty if it is not one alone.
  const std::string &argument() const noexcept { return argument_; }

 private:
  mstat_status status_;
  mstat_error_code code_;
  std::string argument_;
};

/// A C result with its fields at hand, which keeps the memory behind them alive.
template <class C>
class Result : public C {
 public:
  explicit Result(const C *result) : C(*result), owner_(result, mstat_free) {}

 private:
  std::shared_ptr<const void> owner_;
};

/// C options that start out as the defaults.
template <class C, void (*init)(C *, size_t)>
struct Options : C {
  Options() { init(this, sizeof(C)); }
};

/// The settings of calls. One thread may use a context at a time.
class Context {
 public:
  /// Uses at most this many threads; 0, the default, means one per core.
  Context &threads(size_t count) {
    mstat_context_set_threads(handle_.get(), count);
    return *this;
  }

  /// Refuses any buffer larger than this many bytes; 0, the default, means the machine's memory.
  Context &memory_limit(size_t bytes) {
    mstat_context_set_memory_limit(handle_.get(), bytes);
    return *this;
  }

  /// Counts positions in messages from 1.
  Context &count_from_one(bool from_one = true) {
    mstat_context_count_from_one(handle_.get(), from_one);
    return *this;
  }

  /// Calls `callback` often, on the calling thread, with the finished share of the current stage.
  /// It cancels the call by returning false, or by throwing what the call then throws.
  Context &progress(std::function<bool(double)> callback) {
    progress_ = std::move(callback);
    return *this;
  }

  /// Runs a C analysis that has no result.
  template <class Analysis, class... Arguments>
  void run(Analysis analysis, const Arguments &...arguments) {
    mstat_context_set_progress(handle_.get(), progress_ ? report : nullptr, this);
    const mstat_status status = analysis(handle_.get(), arguments...);
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
    if (status != MSTAT_STATUS_OK) {
      throw Error(status, mstat_context_error(handle_.get()),
                  mstat_context_error_code(handle_.get()),
                  mstat_context_error_argument(handle_.get()));
    }
  }

  /// Runs a C analysis and takes over its result.
  template <class C, class Analysis, class... Arguments>
  Result<C> call(Analysis analysis, const Arguments &...arguments) {
    const C *result = nullptr;
    run(analysis, arguments..., &result);
    return Result<C>(result);
  }

 private:
  // An exception must not cross the library's frames, so it waits here until they have returned.
  static mstat_flag report(double done, void *user) noexcept {
    Context &context = *static_cast<Context *>(user);
    try {
      return context.progress_(done);
    } catch (...) {
      context.thrown_ = std::current_exception();
      return 0;
    }
  }

  std::unique_ptr<mstat_context, void (*)(mstat_context *)> handle_{mstat_context_new(),
                                                                    mstat_context_free};
  std::function<bool(double)> progress_;
  std::exception_ptr thrown_;
};

/// A C view of a contiguous container, of a pointer and a length, or of a result's field.
template <class C>
struct View : C {
  using Pointer = decltype(C::data);
  View() : C{} {}
  View(const C &view) : C(view) {}
  View(Pointer first, size_t count) : C{first, count} {}
  template <class Container, class = std::enable_if_t<std::is_convertible_v<
                                 decltype(std::data(std::declval<Container &>())), Pointer>>>
  View(Container &&values) : C{std::data(values), std::size(values)} {}
};

using Doubles = View<mstat_doubles>;
using Ints = View<mstat_ints>;
using Sizes = View<mstat_sizes>;
using Indices = View<mstat_indices>;
using Rankers = View<mstat_rankers>;
using Index = mstat_index;
using Criteria = View<mstat_criteria>;
/// The caller's memory for a large result.
using Buffer = View<mstat_buffer>;

/// Names, from any container of std::string. The strings are borrowed.
class Names : public mstat_names {
 public:
  Names() : mstat_names{} {}
  template <class Container, class = decltype(std::begin(std::declval<Container>())->c_str())>
  Names(const Container &names)
      : mstat_names{}, pointers_(std::make_shared<std::vector<const char *>>()) {
    for (const auto &name : names) pointers_->push_back(name.c_str());
    data = pointers_->data();
    len = pointers_->size();
  }

 private:
  std::shared_ptr<std::vector<const char *>> pointers_;
};

/// A matrix of double or int32_t with genes in rows and samples in columns, from a container or a
/// view such as `Doubles(pointer, count)`.
class Matrix : public mstat_matrix {
 public:
  Matrix() : mstat_matrix{} {}
  Matrix(const mstat_matrix &matrix) : mstat_matrix(matrix) {}

  /// Values stored gene after gene.
  template <class Container>
  static Matrix row_major(const Container &data, size_t genes, size_t samples) {
    return dense(data, genes, samples, samples, 1);
  }

  /// Values stored sample after sample.
  template <class Container>
  static Matrix column_major(const Container &data, size_t genes, size_t samples) {
    return dense(data, genes, samples, 1, genes);
  }

  /// The same matrix with names for its rows and, optionally, its columns.
  Matrix named(Names genes, Names samples = {}) const {
    Matrix matrix = *this;
    matrix.gene_names = matrix.genes_ = std::move(genes);
    matrix.sample_names = matrix.samples_ = std::move(samples);
    return matrix;
  }

  /// The same matrix, said to hold `Values::counts` or to be taken `Values::as_is`.
  Matrix with_values(mstat_values kind) const {
    return described([&](Description &own) { own.values = kind; });
  }

  /// The same counts, with the reads of each sample's whole library in place of its sum.
  Matrix with_library_sizes(Doubles sizes) const {
    return described([&](Description &own) { own.library_sizes = sizes; });
  }

  /// The same counts, with each sample's normalisation factor in place of TMM's.
  Matrix with_factors(Doubles factors) const {
    return described([&](Description &own) { own.factors = factors; });
  }

  /// The same values, each with a precision weight for the t, F and moderated tests.
  Matrix with_weights(const Matrix &weights) const {
    return described([&](Description &own) { own.weights = weights; });
  }

  /// The names of these rows. A result's genes are rows of its own matrix, and only their names
  /// carry over to another.
  std::vector<std::string> names_of(Indices chosen) const {
    std::vector<std::string> names;
    for (size_t at = 0; at < chosen.len; at++) {
      if (chosen.data[at] >= gene_names.len) {
        throw Error(MSTAT_STATUS_INVALID_INPUT,
                    "x: has no name for row " + std::to_string(chosen.data[at]));
      }
      names.emplace_back(gene_names.data[chosen.data[at]]);
    }
    return names;
  }

 private:
  using Description = Options<mstat_matrix_description, mstat_matrix_description_init>;

  template <class Change>
  Matrix described(Change change) const {
    auto own = std::make_shared<Description>(description_ ? *description_ : Description());
    if (!description_) own->matrix = *this;
    change(*own);
    Matrix matrix = *this;
    const mstat_matrix view = mstat_described_matrix(own.get());
    matrix.values = view.values;
    matrix.integers = view.integers;
    matrix.description_ = std::move(own);
    return matrix;
  }

  static Matrix dense(Doubles values, size_t genes, size_t samples, size_t down, size_t across) {
    check_size(values.len, genes, samples);
    return mstat_matrix{values.data, nullptr, genes, samples, down, across, {}, {}};
  }

  static Matrix dense(Ints values, size_t genes, size_t samples, size_t down, size_t across) {
    check_size(values.len, genes, samples);
    return mstat_matrix{nullptr, values.data, genes, samples, down, across, {}, {}};
  }

  static void check_size(size_t size, size_t genes, size_t samples) {
    if (size != genes * samples || (samples != 0 && size / samples != genes)) {
      throw Error(MSTAT_STATUS_INVALID_INPUT, "x: " + std::to_string(size) +
                                                  " values do not make " + std::to_string(genes) +
                                                  " rows of " + std::to_string(samples));
    }
  }

  Names genes_, samples_;
  std::shared_ptr<const Description> description_;
};

/// A class code per sample, optionally with the samples' names.
class Labels : public mstat_labels {
 public:
  explicit Labels(Ints classes, Names sample_names = {})
      : mstat_labels{classes, {}, sample_names}, samples_(std::move(sample_names)) {}

 private:
  Names samples_;
};

/// Follow-up, optionally with the samples' names. Set `entry` and `strata` where they apply.
class Survival : public mstat_survival {
 public:
  Survival(Doubles times, Ints events, Names sample_names = {})
      : mstat_survival{times, events, {}, {}, sample_names}, samples_(std::move(sample_names)) {}

 private:
  Names samples_;
};

/// A continuous outcome, such as age or dose, optionally with the samples' names.
class Trend : public mstat_numbers {
 public:
  explicit Trend(Doubles numbers, Names sample_names = {})
      : mstat_numbers{numbers, sample_names}, samples_(std::move(sample_names)) {}

 private:
  Names samples_;
};

/// What genes are ranked against, with what the test allows for.
class Outcome : public mstat_outcome {
 public:
  Outcome(const Labels &labels) : Outcome() { set(&mstat_design::classes, labels); }
  Outcome(const Trend &trend) : Outcome() { set(&mstat_design::trend, trend); }
  Outcome(const Survival &follow_up, const Matrix &adjust_for = {}) : Outcome() {
    set(&mstat_design::survival, follow_up).set(&mstat_design::covariates, adjust_for);
  }

  /// The same classes as stages, for a test of trend.
  Outcome ordered() const { return Outcome(*this).set(&mstat_design::ordered, 1); }

  /// The same outcome, adjusted for a covariate in each row of a matrix.
  Outcome adjusted_for(const Matrix &terms) const {
    return Outcome(*this).set(&mstat_design::covariates, terms);
  }

  /// The same outcome, compared and permuted within blocks, such as donors or batches.
  Outcome within(const Labels &strata) const {
    return Outcome(*this).set(&mstat_design::strata, strata);
  }

  /// The same outcome, for folds and resamples that keep each patient's samples together.
  Outcome by_patient(const Labels &patient) const {
    return Outcome(*this).set(&mstat_design::patient, patient);
  }

 private:
  struct Design : Options<mstat_design, mstat_design_init> {
    // The arguments that own what the design points to.
    std::vector<std::shared_ptr<const void>> parts;
  };

  Outcome() : mstat_outcome{}, design_(std::make_shared<Design>()) {}

  template <class Field, class Part>
  Outcome &set(Field mstat_design::*field, const Part &part) {
    auto design = std::make_shared<Design>(*design_);
    design->parts.push_back(std::make_shared<Part>(part));
    (*design).*field = part;
    static_cast<mstat_outcome &>(*this) = mstat_design_outcome(design.get());
    design_ = std::move(design);
    return *this;
  }

  std::shared_ptr<const Design> design_;
};

/// A choice of genes: a container of row indices or of names.
class Genes : public mstat_genes {
 public:
  template <class Container>
  Genes(const Container &genes) : mstat_genes{} {
    if constexpr (std::is_convertible_v<const Container &, Indices>) {
      rows = Indices(genes);
    } else {
      names = names_ = genes;
    }
  }

 private:
  Names names_;
};

/// Sets of indices: a result's sets, or a copy of any container of containers.
class Sets : public mstat_sets {
 public:
  Sets(const mstat_sets &sets) : mstat_sets(sets) {}
  template <class Container, class = decltype(std::begin(std::declval<Container>()))>
  Sets(const Container &sets) : mstat_sets{}, storage_(std::make_shared<Storage>()) {
    for (const auto &set : sets) {
      storage_->members.insert(storage_->members.end(), std::begin(set), std::end(set));
      storage_->sizes.push_back(std::size(set));
    }
    members = Indices(storage_->members);
    sizes = Sizes(storage_->sizes);
  }

 private:
  struct Storage {
    std::vector<size_t> members, sizes;
  };
  std::shared_ptr<Storage> storage_;
};

/// Several matrices, from any container of Matrix. It borrows from them.
class Matrices : public mstat_matrices {
 public:
  template <class Container>
  Matrices(const Container &matrices)
      : mstat_matrices{},
        views_(std::make_shared<Views>(std::begin(matrices), std::end(matrices))) {
    data = views_->data();
    len = views_->size();
  }

 private:
  using Views = std::vector<mstat_matrix>;
  std::shared_ptr<Views> views_;
};

/// Lists of names, from any container of containers of std::string, optionally with a label for
/// each. The strings are borrowed.
class NameSets : public mstat_name_sets {
 public:
  NameSets() : mstat_name_sets{} {}
  template <class Container>
  NameSets(const Container &lists, Names list_labels = {})
      : mstat_name_sets{}, storage_(std::make_shared<Storage>()) {
    for (const auto &list : lists) {
      for (const auto &name : list) storage_->members.push_back(name.c_str());
      storage_->sizes.push_back(std::size(list));
    }
    members = View<mstat_names>(storage_->members);
    sizes = Sizes(storage_->sizes);
    labels = storage_->labels = std::move(list_labels);
  }

 private:
  struct Storage {
    std::vector<const char *> members;
    std::vector<size_t> sizes;
    Names labels;
  };
  std::shared_ptr<Storage> storage_;
};

// From here on, tools/generate.sh writes this file.

/// What went wrong, for programs that react to a failure. More codes may follow.
struct ErrorCode {
  static constexpr mstat_error_code no_error = MSTAT_ERROR_CODE_NO_ERROR;
  static constexpr mstat_error_code invalid = MSTAT_ERROR_CODE_INVALID;
  static constexpr mstat_error_code missing_value = MSTAT_ERROR_CODE_MISSING_VALUE;
  static constexpr mstat_error_code infinite_value = MSTAT_ERROR_CODE_INFINITE_VALUE;
  static constexpr mstat_error_code unpaired = MSTAT_ERROR_CODE_UNPAIRED;
  static constexpr mstat_error_code unclear_values = MSTAT_ERROR_CODE_UNCLEAR_VALUES;
  static constexpr mstat_error_code confounded = MSTAT_ERROR_CODE_CONFOUNDED;
  static constexpr mstat_error_code circular = MSTAT_ERROR_CODE_CIRCULAR;
  static constexpr mstat_error_code out_of_memory = MSTAT_ERROR_CODE_OUT_OF_MEMORY;
  static constexpr mstat_error_code cancelled = MSTAT_ERROR_CODE_CANCELLED;
  static constexpr mstat_error_code internal = MSTAT_ERROR_CODE_INTERNAL;
};

/// What the numbers of an expression matrix are.
struct Values {
  static constexpr mstat_values automatic = MSTAT_VALUES_AUTO;
  static constexpr mstat_values counts = MSTAT_VALUES_COUNTS;
  static constexpr mstat_values as_is = MSTAT_VALUES_AS_IS;
};

/// Which values of a matrix are stored.
struct Storage {
  static constexpr mstat_storage dense = MSTAT_STORAGE_DENSE;
  static constexpr mstat_storage sparse_columns = MSTAT_STORAGE_SPARSE_COLUMNS;
  static constexpr mstat_storage sparse_rows = MSTAT_STORAGE_SPARSE_ROWS;
};

/// A measure of a prediction.
struct PredictionMeasure {
  static constexpr mstat_prediction_measure concordance = MSTAT_PREDICTION_MEASURE_CONCORDANCE;
  static constexpr mstat_prediction_measure auc = MSTAT_PREDICTION_MEASURE_AUC;
  static constexpr mstat_prediction_measure brier = MSTAT_PREDICTION_MEASURE_BRIER;
  static constexpr mstat_prediction_measure balanced_accuracy = MSTAT_PREDICTION_MEASURE_BALANCED_ACCURACY;
};

/// Whose means and standard deviations turn a new cohort's values into z-scores.
struct Scale {
  static constexpr mstat_scale cohort = MSTAT_SCALE_COHORT;
  static constexpr mstat_scale training = MSTAT_SCALE_TRAINING;
  static constexpr mstat_scale automatic = MSTAT_SCALE_AUTO;
};

/// Settings of `assess_signature`.
using AssessOptions = Options<mstat_assess_options, mstat_assess_options_init>;

/// How a signature does on a cohort. Tables that do not apply to its outcome are empty.
using Assessment = Result<mstat_assessment>;

/// A kind of classifier.
struct ClassifierMethod {
  static constexpr mstat_classifier_method svm = MSTAT_CLASSIFIER_METHOD_SVM;
  static constexpr mstat_classifier_method naive_bayes = MSTAT_CLASSIFIER_METHOD_NAIVE_BAYES;
  static constexpr mstat_classifier_method centroid = MSTAT_CLASSIFIER_METHOD_CENTROID;
};

/// Settings of `train_classifier`.
using ClassifierOptions = Options<mstat_classifier_options, mstat_classifier_options_init>;

/// A trained classifier. It scores z = (value - center) / spread by one rule per class or, for an
/// SVM, per pair of classes (0,1), (0,2), …, (1,2), …, where a positive score votes for the second.
using Classifier = Result<mstat_classifier>;

/// A distance between two items. With missing values, each pair uses the features that both have.
struct Metric {
  static constexpr mstat_metric pearson = MSTAT_METRIC_PEARSON;
  static constexpr mstat_metric spearman = MSTAT_METRIC_SPEARMAN;
  static constexpr mstat_metric cosine = MSTAT_METRIC_COSINE;
  static constexpr mstat_metric euclidean = MSTAT_METRIC_EUCLIDEAN;
  static constexpr mstat_metric manhattan = MSTAT_METRIC_MANHATTAN;
  static constexpr mstat_metric jaccard = MSTAT_METRIC_JACCARD;
};

/// What is compared.
struct Items {
  static constexpr mstat_items columns = MSTAT_ITEMS_COLUMNS;
  static constexpr mstat_items rows = MSTAT_ITEMS_ROWS;
};

/// Settings of `distance_matrix`.
using DistanceOptions = Options<mstat_distance_options, mstat_distance_options_init>;

/// The distance between two clusters.
struct Linkage {
  static constexpr mstat_linkage ward_d = MSTAT_LINKAGE_WARD_D;
  static constexpr mstat_linkage ward_d2 = MSTAT_LINKAGE_WARD_D2;
  static constexpr mstat_linkage single = MSTAT_LINKAGE_SINGLE;
  static constexpr mstat_linkage complete = MSTAT_LINKAGE_COMPLETE;
  static constexpr mstat_linkage average = MSTAT_LINKAGE_AVERAGE;
  static constexpr mstat_linkage mcquitty = MSTAT_LINKAGE_MCQUITTY;
  static constexpr mstat_linkage median = MSTAT_LINKAGE_MEDIAN;
  static constexpr mstat_linkage centroid = MSTAT_LINKAGE_CENTROID;
};

/// Settings of `cluster_tree` and `cluster_distances`.
using TreeOptions = Options<mstat_tree_options, mstat_tree_options_init>;

/// A hierarchical clustering of n items.
///
/// Nodes below n are items, and node n + s is the cluster that merge s made.
using Tree = Result<mstat_tree>;

/// Settings of `cut_tree`.
using CutOptions = Options<mstat_cut_options, mstat_cut_options_init>;

/// A way to cluster by similarity.
struct GraphMethod {
  static constexpr mstat_graph_method hcs = MSTAT_GRAPH_METHOD_HCS;
  static constexpr mstat_graph_method greedy = MSTAT_GRAPH_METHOD_GREEDY;
  static constexpr mstat_graph_method cast = MSTAT_GRAPH_METHOD_CAST;
};

/// How alike two items are.
struct Similarity {
  static constexpr mstat_similarity pearson = MSTAT_SIMILARITY_PEARSON;
  static constexpr mstat_similarity inner = MSTAT_SIMILARITY_INNER;
  static constexpr mstat_similarity jaccard = MSTAT_SIMILARITY_JACCARD;
};

/// Settings of `cluster_graph` and `similarity_graph`.
using GraphOptions = Options<mstat_graph_options, mstat_graph_options_init>;

/// Settings of `highly_connected` and `highly_connected_edges`.
using HcsOptions = Options<mstat_hcs_options, mstat_hcs_options_init>;

/// A clustering that may leave items out.
using GraphClusters = Result<mstat_graph_clusters>;

/// The edges of a similarity graph.
using SimilarityGraph = Result<mstat_similarity_graph_result>;

/// How a cluster's support was found.
struct SupportStatus {
  static constexpr mstat_support_status ok = MSTAT_SUPPORT_STATUS_OK;
  static constexpr mstat_support_status saturated = MSTAT_SUPPORT_STATUS_SATURATED;
  static constexpr mstat_support_status one_scale = MSTAT_SUPPORT_STATUS_ONE_SCALE;
  static constexpr mstat_support_status unavailable = MSTAT_SUPPORT_STATUS_UNAVAILABLE;
};

/// Settings of `cluster_support`.
using SupportOptions = Options<mstat_support_options, mstat_support_options_init>;

/// How items are split into a given number of clusters.
struct PartitionMethod {
  static constexpr mstat_partition_method automatic = MSTAT_PARTITION_METHOD_AUTO;
  static constexpr mstat_partition_method kmeans = MSTAT_PARTITION_METHOD_KMEANS;
  static constexpr mstat_partition_method tree = MSTAT_PARTITION_METHOD_TREE;
};

/// Settings of `consensus_clusters`.
using ConsensusOptions = Options<mstat_consensus_options, mstat_consensus_options_init>;

/// Indices of agreement; NaN where a denominator is zero.
using Agreement = Result<mstat_agreement>;

/// Indices of a clustering's quality; NaN where one is undefined.
using Quality = Result<mstat_quality>;

/// A row for each cluster.
using Edges = Result<mstat_edges>;

/// A tree, and how far to trust each of its clusters.
using Support = Result<mstat_support>;

/// The number of clusters that the data support, and those clusters.
using Consensus = Result<mstat_consensus>;

/// Settings of `cluster_kmeans`.
using KmeansOptions = Options<mstat_kmeans_options, mstat_kmeans_options_init>;

/// Clusters around centres. By correlation, centres and sums are those of the items after they were
/// centred and scaled to unit length.
using Kmeans = Result<mstat_kmeans>;

/// A correction for multiple testing.
struct Adjustment {
  static constexpr mstat_adjustment bh = MSTAT_ADJUSTMENT_BH;
  static constexpr mstat_adjustment holm = MSTAT_ADJUSTMENT_HOLM;
  static constexpr mstat_adjustment by = MSTAT_ADJUSTMENT_BY;
  static constexpr mstat_adjustment storey = MSTAT_ADJUSTMENT_STOREY;
};

/// Settings of `enrich` and `enrich_in_matrix`.
using EnrichOptions = Options<mstat_enrich_options, mstat_enrich_options_init>;

/// Settings of `score_sets`.
using ScoreOptions = Options<mstat_score_options, mstat_score_options_init>;

/// Tests of every set in the first signature, then of every set in the second, and so on.
using Enrichment = Result<mstat_enrichment>;

/// A matrix with sets in rows, which any ranker takes.
using SetScores = Result<mstat_set_scores>;

/// What some parts of a permutation, bootstrap or consensus run have counted.
using Counted = Result<mstat_counted>;

/// Settings of `penalized_path`.
using PathOptions = Options<mstat_path_options, mstat_path_options_init>;

/// Settings of `stable_genes`.
using StableOptions = Options<mstat_stable_options, mstat_stable_options_init>;

/// An elastic net at falling penalties.
using PenalizedPath = Result<mstat_path>;

/// What one model of a path says of some samples.
using PathPrediction = Result<mstat_path_prediction>;

/// The genes that most halves of the samples select.
using StableGenes = Result<mstat_stable_genes_result>;

/// What a list names. It changes only the words of messages.
struct Named {
  static constexpr mstat_named sample = MSTAT_NAMED_SAMPLE;
  static constexpr mstat_named gene = MSTAT_NAMED_GENE;
};

/// Settings of `match_names`.
using MatchOptions = Options<mstat_match_options, mstat_match_options_init>;

/// Settings of `filter_genes`.
using FilterOptions = Options<mstat_filter_options, mstat_filter_options_init>;

/// Settings of `smooth_expression`.
using SmoothOptions = Options<mstat_smooth_options, mstat_smooth_options_init>;

/// Settings of `merge_species`.
using MergeOptions = Options<mstat_merge_options, mstat_merge_options_init>;

/// What `standardize_genes` found besides the scores.
using Standardized = Result<mstat_standardized>;

/// Data sets side by side, on the genes that they share.
using Merged = Result<mstat_merged>;

/// The pairs of equal names, in the order of the first list.
using Matches = Result<mstat_matches>;

/// What `normalize_counts` found besides the values.
using Normalized = Result<mstat_normalized>;

/// Whether a gene could be scored. One that could not has no p-value and ranks last.
struct GeneStatus {
  static constexpr mstat_gene_status ok = MSTAT_GENE_STATUS_OK;
  static constexpr mstat_gene_status zero_variance = MSTAT_GENE_STATUS_ZERO_VARIANCE;
  static constexpr mstat_gene_status too_few_values = MSTAT_GENE_STATUS_TOO_FEW_VALUES;
  static constexpr mstat_gene_status overflow = MSTAT_GENE_STATUS_OVERFLOW;
  static constexpr mstat_gene_status infinite_ratio = MSTAT_GENE_STATUS_INFINITE_RATIO;
  static constexpr mstat_gene_status no_information = MSTAT_GENE_STATUS_NO_INFORMATION;
  static constexpr mstat_gene_status not_converged = MSTAT_GENE_STATUS_NOT_CONVERGED;
  static constexpr mstat_gene_status too_few_reads = MSTAT_GENE_STATUS_TOO_FEW_READS;
};

/// A way to score genes.
struct Ranker {
  static constexpr mstat_ranker golub = MSTAT_RANKER_GOLUB;
  static constexpr mstat_ranker t = MSTAT_RANKER_T;
  static constexpr mstat_ranker welch = MSTAT_RANKER_WELCH;
  static constexpr mstat_ranker f = MSTAT_RANKER_F;
  static constexpr mstat_ranker moderated = MSTAT_RANKER_MODERATED;
  static constexpr mstat_ranker cox = MSTAT_RANKER_COX;
  static constexpr mstat_ranker logrank = MSTAT_RANKER_LOGRANK;
  static constexpr mstat_ranker cutpoint = MSTAT_RANKER_CUTPOINT;
  static constexpr mstat_ranker sam = MSTAT_RANKER_SAM;
  static constexpr mstat_ranker wilcoxon = MSTAT_RANKER_WILCOXON;
  static constexpr mstat_ranker gs1 = MSTAT_RANKER_GS1;
  static constexpr mstat_ranker gs2 = MSTAT_RANKER_GS2;
  static constexpr mstat_ranker mrmr = MSTAT_RANKER_MRMR;
  static constexpr mstat_ranker svm_rfe = MSTAT_RANKER_SVM_RFE;
  static constexpr mstat_ranker svm_rfe_mr = MSTAT_RANKER_SVM_RFE_MR;
  static constexpr mstat_ranker automatic = MSTAT_RANKER_AUTO;
  static constexpr mstat_ranker elastic_net = MSTAT_RANKER_ELASTIC_NET;
};

/// How events at one time share their risk set.
struct Ties {
  static constexpr mstat_ties efron = MSTAT_TIES_EFRON;
  static constexpr mstat_ties breslow = MSTAT_TIES_BRESLOW;
};

/// How mRMR sets a gene's relevance against its mean redundancy with those already chosen.
struct Combine {
  static constexpr mstat_combine automatic = MSTAT_COMBINE_AUTO;
  static constexpr mstat_combine difference = MSTAT_COMBINE_DIFFERENCE;
  static constexpr mstat_combine quotient = MSTAT_COMBINE_QUOTIENT;
};

/// Settings of a ranker.
using RankOptions = Options<mstat_rank_options, mstat_rank_options_init>;

/// Settings of `adjust_p`.
using AdjustOptions = Options<mstat_adjust_options, mstat_adjust_options_init>;

/// What the effect sizes of a ranking measure.
struct Effect {
  static constexpr mstat_effect difference = MSTAT_EFFECT_DIFFERENCE;
  static constexpr mstat_effect eta_squared = MSTAT_EFFECT_ETA_SQUARED;
  static constexpr mstat_effect hazard_ratio = MSTAT_EFFECT_HAZARD_RATIO;
  static constexpr mstat_effect auc = MSTAT_EFFECT_AUC;
  static constexpr mstat_effect separation = MSTAT_EFFECT_SEPARATION;
  static constexpr mstat_effect association = MSTAT_EFFECT_ASSOCIATION;
  static constexpr mstat_effect weight = MSTAT_EFFECT_WEIGHT;
  static constexpr mstat_effect slope = MSTAT_EFFECT_SLOPE;
};

/// Every gene's score, in the order of the matrix.
using Ranking = Result<mstat_ranking>;

/// Settings of `permute_genes`.
using PermuteOptions = Options<mstat_permute_options, mstat_permute_options_init>;

/// Every gene's permutation inference, in the order of the matrix; NaN for unscored genes.
using Permutations = Result<mstat_permutations>;

/// How a group is compared with the rest.
struct MarkerTest {
  static constexpr mstat_marker_test wilcoxon = MSTAT_MARKER_TEST_WILCOXON;
  static constexpr mstat_marker_test welch = MSTAT_MARKER_TEST_WELCH;
  static constexpr mstat_marker_test t = MSTAT_MARKER_TEST_T;
};

/// Settings of `rank_markers`.
using MarkerOptions = Options<mstat_marker_options, mstat_marker_options_init>;

/// A row for each group and gene: group after group by ascending code, and genes in the order of the matrix.
using Markers = Result<mstat_markers>;

/// What picks one of a ranker's nested gene sets.
struct Criterion {
  static constexpr mstat_criterion svm = MSTAT_CRITERION_SVM;
  static constexpr mstat_criterion naive_bayes = MSTAT_CRITERION_NAIVE_BAYES;
  static constexpr mstat_criterion centroid = MSTAT_CRITERION_CENTROID;
  static constexpr mstat_criterion dunn = MSTAT_CRITERION_DUNN;
  static constexpr mstat_criterion fom = MSTAT_CRITERION_FOM;
  static constexpr mstat_criterion concordance = MSTAT_CRITERION_CONCORDANCE;
};

/// How long the signature gets.
struct Stop {
  static constexpr mstat_stop best = MSTAT_STOP_BEST;
  static constexpr mstat_stop first_fall = MSTAT_STOP_FIRST_FALL;
};

/// How a signature's genes and their weights are found.
struct Rule {
  static constexpr mstat_rule automatic = MSTAT_RULE_AUTO;
  static constexpr mstat_rule sparse = MSTAT_RULE_SPARSE;
  static constexpr mstat_rule dense = MSTAT_RULE_DENSE;
  static constexpr mstat_rule elastic_net = MSTAT_RULE_ELASTIC_NET;
  static constexpr mstat_rule ensemble = MSTAT_RULE_ENSEMBLE;
};

/// Settings of `select_signature` and of `compare_selectors`.
using SignatureOptions = Options<mstat_signature_options, mstat_signature_options_init>;

/// What a model was made from.
struct ModelKind {
  static constexpr mstat_model_kind signature = MSTAT_MODEL_KIND_SIGNATURE;
  static constexpr mstat_model_kind classifier = MSTAT_MODEL_KIND_CLASSIFIER;
  static constexpr mstat_model_kind subtypes = MSTAT_MODEL_KIND_SUBTYPES;
};

/// A rule that predicts from a few genes. It applies to their z-scores, where a missing one counts as 0.
using SignatureModel = Result<mstat_signature_model>;

/// Settings of `predict_signature`.
using PredictOptions = Options<mstat_predict_options, mstat_predict_options_init>;

/// A row for each ranker and criterion, on raw data and then, if asked, on smoothed data.
using SelectorTable = Result<mstat_selector_table>;

/// A gene signature.
using Signature = Result<mstat_signature>;

/// What a model says of a cohort.
using Prediction = Result<mstat_prediction>;

/// A model as text.
using ModelText = Result<mstat_model_text>;

/// Settings of `simulate_truth`.
using TruthOptions = Options<mstat_truth_options, mstat_truth_options_init>;

/// A population from which any number of cohorts can be drawn.
using CohortModel = Result<mstat_cohort_model>;

/// Settings of `simulate_cohort`.
using CohortOptions = Options<mstat_cohort_options, mstat_cohort_options_init>;

/// The samples of a simulated cohort.
using Cohort = Result<mstat_cohort>;

/// Settings of `simulate_fingerprints`.
using FingerprintOptions = Options<mstat_fingerprint_options, mstat_fingerprint_options_init>;

/// The clones of a simulated experiment, in shuffled order.
using Fingerprints = Result<mstat_fingerprints>;

/// The part that a signature has in a profile.
struct Role {
  static constexpr mstat_role absent = MSTAT_ROLE_ABSENT;
  static constexpr mstat_role optional = MSTAT_ROLE_OPTIONAL;
  static constexpr mstat_role mandatory = MSTAT_ROLE_MANDATORY;
};

/// The shape of one class's profile.
using ProfileOptions = Options<mstat_profile_options, mstat_profile_options_init>;

/// Settings of `simulate_profiles`.
using DesignOptions = Options<mstat_design_options, mstat_design_options_init>;

/// A population of two classes, from which any number of samples can be drawn.
///
/// A sample has a latent normal score for each gene, with one law in both classes. The gene's curve
/// turns the score into a value. Then relevant genes are moved across their thresholds, where needed,
/// until the sample's own profile holds and the other does not.
using ExpressionModel = Result<mstat_expression_model>;

/// Settings of `simulate_expression`.
using ExpressionOptions = Options<mstat_expression_options, mstat_expression_options_init>;

/// The labels of simulated samples.
using ExpressionSamples = Result<mstat_expression_samples>;

/// What a model says of some samples.
using Evaluation = Result<mstat_evaluation>;

/// A measure of agreement between gene sets.
struct Measure {
  static constexpr mstat_measure nogueira = MSTAT_MEASURE_NOGUEIRA;
  static constexpr mstat_measure kuncheva = MSTAT_MEASURE_KUNCHEVA;
  static constexpr mstat_measure anhd = MSTAT_MEASURE_ANHD;
  static constexpr mstat_measure jaccard = MSTAT_MEASURE_JACCARD;
  static constexpr mstat_measure dice = MSTAT_MEASURE_DICE;
  static constexpr mstat_measure overlap = MSTAT_MEASURE_OVERLAP;
};

/// Settings of `stability`.
using StabilityOptions = Options<mstat_stability_options, mstat_stability_options_init>;

/// The stability of a collection of gene sets.
using Stability = Result<mstat_stability_result>;

/// A row for each pair of rankings and each list size.
using RankingAgreement = Result<mstat_ranking_agreement>;

/// The stability of several rankings, with a row for each list size.
using RankingStability = Result<mstat_ranking_stability_result>;

/// Several rankings made one, in the order of the genes.
using AggregateRanking = Result<mstat_aggregate_ranking>;

/// How the samples are resampled. Every scheme keeps the classes' proportions.
struct Scheme {
  static constexpr mstat_scheme folds = MSTAT_SCHEME_FOLDS;
  static constexpr mstat_scheme subsample = MSTAT_SCHEME_SUBSAMPLE;
  static constexpr mstat_scheme bootstrap = MSTAT_SCHEME_BOOTSTRAP;
};

/// Settings of `resample_selection`.
using SelectionOptions = Options<mstat_selection_options, mstat_selection_options_init>;

/// Settings of `find_subtypes` and of `discover_subtypes`.
using SubtypeOptions = Options<mstat_subtype_options, mstat_subtype_options_init>;

/// Settings of `subtype_model`. They say how the subtypes were found.
using AssignOptions = Options<mstat_assign_options, mstat_assign_options_init>;

/// The genes that resamples selected.
using Selection = Result<mstat_selection>;

/// A cohort's subtypes and their survival.
using Subtypes = Result<mstat_subtypes>;

/// What a curve is the distribution of.
struct Summary {
  static constexpr mstat_summary values = MSTAT_SUMMARY_VALUES;
  static constexpr mstat_summary correlations = MSTAT_SUMMARY_CORRELATIONS;
  static constexpr mstat_summary t = MSTAT_SUMMARY_T;
};

/// Settings of `simulate_like`.
using LikeOptions = Options<mstat_like_options, mstat_like_options_init>;

/// Settings of `assess_fit`.
using FitOptions = Options<mstat_fit_options, mstat_fit_options_init>;

/// Settings of `assess_rankers`.
using RecoveryOptions = Options<mstat_recovery_options, mstat_recovery_options_init>;

/// Settings of `assess_realism`.
using RealismOptions = Options<mstat_realism_options, mstat_realism_options_init>;

/// How far real data lie from a model's, with a row for each summary.
using FitTest = Result<mstat_fit_test>;

/// How well rankers recover the relevant genes.
using Recovery = Result<mstat_recovery>;

/// The agreement of rankers, with a point for each data set, pair of rankers and measure.
using Realism = Result<mstat_realism>;

/// The scale on which a survival interval is symmetric.
struct ConfType {
  static constexpr mstat_conf_type log = MSTAT_CONF_TYPE_LOG;
  static constexpr mstat_conf_type log_log = MSTAT_CONF_TYPE_LOG_LOG;
  static constexpr mstat_conf_type plain = MSTAT_CONF_TYPE_PLAIN;
};

/// Settings of `kaplan_meier`.
using KaplanMeierOptions = Options<mstat_kaplan_meier_options, mstat_kaplan_meier_options_init>;

/// How the log-rank test weighs each event time.
struct Weights {
  static constexpr mstat_weights logrank = MSTAT_WEIGHTS_LOGRANK;
  static constexpr mstat_weights gehan = MSTAT_WEIGHTS_GEHAN;
  static constexpr mstat_weights tarone_ware = MSTAT_WEIGHTS_TARONE_WARE;
  static constexpr mstat_weights peto = MSTAT_WEIGHTS_PETO;
  static constexpr mstat_weights fleming_harrington = MSTAT_WEIGHTS_FLEMING_HARRINGTON;
};

/// Where a p-value comes from.
struct PMethod {
  static constexpr mstat_p_method automatic = MSTAT_P_METHOD_AUTO;
  static constexpr mstat_p_method asymptotic = MSTAT_P_METHOD_ASYMPTOTIC;
  static constexpr mstat_p_method exact = MSTAT_P_METHOD_EXACT;
  static constexpr mstat_p_method permutation = MSTAT_P_METHOD_PERMUTATION;
  static constexpr mstat_p_method tilted = MSTAT_P_METHOD_TILTED;
  static constexpr mstat_p_method saddlepoint = MSTAT_P_METHOD_SADDLEPOINT;
  static constexpr mstat_p_method pooled = MSTAT_P_METHOD_POOLED;
  static constexpr mstat_p_method rescaled = MSTAT_P_METHOD_RESCALED;
};

/// Settings of `logrank`.
using LogrankOptions = Options<mstat_logrank_options, mstat_logrank_options_init>;

/// Survival curves and what is read off them.
using KaplanMeier = Result<mstat_kaplan_meier_result>;

/// Whether the data can tell the groups apart at all.
struct TestStatus {
  static constexpr mstat_test_status ok = MSTAT_TEST_STATUS_OK;
  static constexpr mstat_test_status no_information = MSTAT_TEST_STATUS_NO_INFORMATION;
};

/// A log-rank test.
using Logrank = Result<mstat_logrank_result>;

/// Settings of `pairwise_logrank`.
using PairwiseOptions = Options<mstat_pairwise_options, mstat_pairwise_options_init>;

/// A row for each pair of groups.
using PairwiseLogrank = Result<mstat_pairwise_result>;

/// Whether a coefficient could be estimated.
struct TermStatus {
  static constexpr mstat_term_status ok = MSTAT_TERM_STATUS_OK;
  static constexpr mstat_term_status infinite_ratio = MSTAT_TERM_STATUS_INFINITE_RATIO;
  static constexpr mstat_term_status collinear = MSTAT_TERM_STATUS_COLLINEAR;
  static constexpr mstat_term_status not_converged = MSTAT_TERM_STATUS_NOT_CONVERGED;
};

/// Settings of `cox_fit`.
using CoxOptions = Options<mstat_cox_options, mstat_cox_options_init>;

/// How well a risk score orders survival times.
using Concordance = Result<mstat_concordance_result>;

/// A fitted Cox model.
using CoxFit = Result<mstat_cox_result>;

/// Judges a signature on a cohort that it was not trained on, and refuses one that it was.
///
/// It predicts `x` as `predict_signature` does. `y` is the kind of outcome that it was trained on, with
/// any clinical covariates; classes are matched by name if both sides have names, and else by code.
/// The AUC and Brier score at a time weigh subjects by the inverse chance of staying uncensored (Graf et
/// al. 1999; Uno et al. 2007), and are left out under delayed entry. Each time costs n log n.
inline Assessment assess_signature(
    Context &context,
    const mstat_signature_model &model,
    const Matrix &x,
    const Outcome &y,
    const AssessOptions &options = {}) {
  return context.call<mstat_assessment>(mstat_assess_signature, &model, x, y, &options);
}

/// Trains a classifier on all genes, or on the logarithms of counts with enough reads. Missing values are an error.
///
/// An SVM holds a matrix of samples × samples; the others take time linear in the size of `x`.
inline Classifier train_classifier(
    Context &context,
    const Matrix &x,
    const Labels &y,
    const ClassifierOptions &options = {}) {
  return context.call<mstat_classifier>(mstat_train_classifier, x, y, &options);
}

/// Each sample's predicted class. `x` has the genes of training, in the same order, and none missing.
///
/// To have them matched by name, make a `classifier_model` for `predict_signature`.
/// Each sample of counts is normalised by itself, against the means of training.
inline Result<mstat_ints> classify(
    Context &context,
    const mstat_classifier &model,
    const Matrix &x) {
  return context.call<mstat_ints>(mstat_classify, &model, x);
}

/// Writes the distances between all n items into `distances`, which holds n(n - 1)/2 values in
/// the order (0,1), (0,2), …, (1,2), ….
///
/// Takes time n² × features, and memory for one working copy of `x`.
inline void distance_matrix(
    Context &context,
    const Matrix &x,
    const Buffer &distances,
    const DistanceOptions &options = {}) {
  context.run(mstat_distance_matrix, x, distances, &options);
}

/// Clusters the columns or rows of a matrix.
///
/// Among equally close pairs, the one with the lowest item numbers merges first: those of the
/// clusters' first members or, for single linkage, of the two closest items. Memory is one
/// condensed distance matrix, and none for single linkage.
inline Tree cluster_tree(
    Context &context,
    const Matrix &x,
    const TreeOptions &options = {}) {
  return context.call<mstat_tree>(mstat_cluster_tree, x, &options);
}

/// Clusters items from their distances, given in the order (0,1), (0,2), …, (1,2), ….
///
/// Ties and memory are as for `cluster_tree`.
inline Tree cluster_distances(
    Context &context,
    const Doubles &distances,
    const TreeOptions &options = {}) {
  return context.call<mstat_tree>(mstat_cluster_distances, distances, &options);
}

/// Each item's cluster, numbered from 1 in order of first appearance.
///
/// The cut goes by merge order, so it gives exactly k clusters even with ties or inversions.
inline Result<mstat_ints> cut_tree(
    Context &context,
    const mstat_tree &tree,
    const CutOptions &options = {}) {
  return context.call<mstat_ints>(mstat_cut_tree, &tree, &options);
}

/// Joins the items whose similarity is strictly above a threshold.
inline SimilarityGraph similarity_graph(
    Context &context,
    const Matrix &x,
    const GraphOptions &options = {}) {
  return context.call<mstat_similarity_graph_result>(mstat_similarity_graph, x, &options);
}

/// Clusters items on their similarity graph, without being told how many clusters there are.
///
/// Takes time n² × features for the graph, which holds a bit per pair and 8 bytes per edge.
inline GraphClusters cluster_graph(
    Context &context,
    const Matrix &x,
    const GraphOptions &options = {}) {
  return context.call<mstat_graph_clusters>(mstat_cluster_graph, x, &options);
}

/// Finds the highly connected subgraphs of a symmetric matrix, whose non-zero entries are edges.
///
/// A graph is highly connected if its minimum cut exceeds half its vertices. Any other is split along
/// a minimum cut: the first vertex of least degree if that is one, else the first that the search meets.
inline GraphClusters highly_connected(
    Context &context,
    const Matrix &adjacency,
    const HcsOptions &options = {}) {
  return context.call<mstat_graph_clusters>(mstat_highly_connected, adjacency, &options);
}

/// The same for a list of edges among `vertices` vertices. Repeats and loops are ignored.
///
/// The cost follows the edges, apart from the result's four bytes for each vertex.
inline GraphClusters highly_connected_edges(
    Context &context,
    size_t vertices,
    const Indices &from,
    const Indices &to,
    const HcsOptions &options = {}) {
  return context.call<mstat_graph_clusters>(mstat_highly_connected_edges, vertices, from, to, &options);
}

/// Compares a clustering with the truth. An item with a missing label is a cluster of its own.
///
/// Takes time n log n.
inline Agreement compare_clusterings(
    Context &context,
    const Ints &truth,
    const Ints &found) {
  return context.call<mstat_agreement>(mstat_compare_clusterings, truth, found);
}

/// Judges a clustering of the columns or rows of `x`. Holds no distance matrix.
inline Quality cluster_quality(
    Context &context,
    const Matrix &x,
    const Labels &cluster,
    const DistanceOptions &options = {}) {
  return context.call<mstat_quality>(mstat_cluster_quality, x, cluster, &options);
}

/// Builds a tree, and counts how often each cluster returns when the features are resampled.
///
/// Takes one tree's time per resample, and memory that does not grow with their number.
inline Support cluster_support(
    Context &context,
    const Matrix &x,
    const SupportOptions &options = {}) {
  return context.call<mstat_support>(mstat_cluster_support, x, &options);
}

/// Fits AU and BP values to bootstrap counts, given scale after scale with one for each cluster.
/// `valid` has the number of resamples at each of the `scales`.
inline Edges fit_support(
    Context &context,
    const Sizes &counts,
    const Sizes &valid,
    const Doubles &scales) {
  return context.call<mstat_edges>(mstat_fit_support, counts, valid, scales);
}

/// Clusters many subsamples of the items, and tests whether the clusters are better than in data
/// without groups that have the same covariance between features and the same noise in each item.
///
/// Takes memory n² per number tried. For k-means a missing value counts as its feature's mean. For a
/// tree, references cannot be made of data with missing values.
inline Consensus consensus_clusters(
    Context &context,
    const Matrix &x,
    const ConsensusOptions &options = {}) {
  return context.call<mstat_consensus>(mstat_consensus_clusters, x, &options);
}

/// Computes one of `parts` equal ranges of the replicates of `cluster_support`.
///
/// Add the parts up with `merge_parts`, and give the sum to that analysis as its option `counted`.
inline Counted cluster_support_part(
    Context &context,
    const Matrix &x,
    const Index &part,
    size_t parts,
    const SupportOptions &options = {}) {
  return context.call<mstat_counted>(mstat_cluster_support_part, x, part, parts, &options);
}

/// Computes one of `parts` equal ranges of the replicates of `consensus_clusters`.
///
/// Add the parts up with `merge_parts`, and give the sum to that analysis as its option `counted`.
inline Counted consensus_clusters_part(
    Context &context,
    const Matrix &x,
    const Index &part,
    size_t parts,
    const ConsensusOptions &options = {}) {
  return context.call<mstat_counted>(mstat_consensus_clusters_part, x, part, parts, &options);
}

/// Cuts the columns or rows of a matrix into k clusters with a low sum of squares.
///
/// Each start is seeded by k-means++, and then moves single items as Hartigan (1975) does, until no
/// move lowers the sum or for 300 passes. A missing value counts as its gene's mean. A pass takes
/// time in proportion to k and to the size of the matrix, and no distances between items are held.
inline Kmeans cluster_kmeans(
    Context &context,
    const Matrix &x,
    const KmeansOptions &options = {}) {
  return context.call<mstat_kmeans>(mstat_cluster_kmeans, x, &options);
}

/// Tests each of `sets` for over-representation in each signature of `genes`.
///
/// The p-value is the hypergeometric upper tail, which takes genes to be independent; prefer
/// `enrich_in_matrix`. Only genes of `universe` count, each once, and an empty name is no gene. Takes time
/// linear in the names, the overlaps and the number of tests.
inline Enrichment enrich(
    Context &context,
    const NameSets &genes,
    const NameSets &sets,
    const Names &universe,
    const EnrichOptions &options = {}) {
  return context.call<mstat_enrichment>(mstat_enrich, genes, sets, universe, &options);
}

/// The same among the genes of the matrix that the signatures were selected from, allowing for their
/// co-expression.
///
/// Of counts, only genes with enough reads are in the universe. Takes the time of multiplying `x` by
/// 1,024 random outcomes, and memory for one copy of it.
inline Enrichment enrich_in_matrix(
    Context &context,
    const NameSets &genes,
    const NameSets &sets,
    const Matrix &x,
    const EnrichOptions &options = {}) {
  return context.call<mstat_enrichment>(mstat_enrich_in_matrix, genes, sets, x, &options);
}

/// Scores each set in each sample by the sum of its genes' z-scores over the root of their number
/// (Lee et al. 2008).
///
/// A missing value counts as average. Of rows that share a name the first is used, and of counts only
/// genes with enough reads. Takes time linear in the sets' sizes times the samples.
inline SetScores score_sets(
    Context &context,
    const Matrix &x,
    const NameSets &sets,
    const ScoreOptions &options = {}) {
  return context.call<mstat_set_scores>(mstat_score_sets, x, sets, &options);
}

/// Adds up the counts of different parts of one run.
inline Counted merge_parts(
    Context &context,
    const mstat_counted &first,
    const mstat_counted &second) {
  return context.call<mstat_counted>(mstat_merge_parts, &first, &second);
}

/// Fits the elastic net of Zou and Hastie (2005) at each of a series of penalties.
///
/// It minimises the mean loss + lambda (alpha sum |w| + (1 - alpha) sum w^2 / 2) over the weights w of the
/// standardised genes. The loss is logistic for two classes, multinomial for more, half the squared
/// error for a trend, and Cox's with Efron's ties for survival. For a trend, as in glmnet, the sum of
/// squares is divided by its standard deviation. Covariates and strata have no penalty. Missing values
/// are an error. It holds one copy of the matrix, and with folds another for each thread.
inline PenalizedPath penalized_path(
    Context &context,
    const Matrix &x,
    const Outcome &y,
    const PathOptions &options = {}) {
  return context.call<mstat_path>(mstat_penalized_path, x, y, &options);
}

/// Applies the model at the penalty in position `step` of a path.
///
/// `x` must have the rows of training, on the same scale; read counts are normalised sample by sample.
/// `covariates` has those of training in its rows, and is empty if there were none. A sample that
/// lacks a value which the model needs is an error.
inline PathPrediction predict_path(
    Context &context,
    const mstat_path_model &model,
    const Index &step,
    const Matrix &x,
    const Matrix &covariates) {
  return context.call<mstat_path_prediction>(mstat_predict_path, &model, step, x, covariates);
}

/// Finds the genes that a ranker puts at the top in most halves of the samples, with a bound on the
/// expected number of false ones.
///
/// The bound allows any correlation between genes. It assumes independent samples or strata, and that
/// the ranker favours no false gene over a random one. It takes one ranking's time for each half.
inline StableGenes stable_genes(
    Context &context,
    const Matrix &x,
    const Outcome &y,
    const StableOptions &options = {}) {
  return context.call<mstat_stable_genes_result>(mstat_stable_genes, x, y, &options);
}

/// Gives each gene mean 0 and standard deviation 1, writing gene after gene into `scores`.
///
/// Read counts are normalised and logged first. Missing values stay missing. Takes time linear in the size of `x`.
inline Standardized standardize_genes(
    Context &context,
    const Matrix &x,
    const Buffer &scores) {
  return context.call<mstat_standardized>(mstat_standardize_genes, x, scores);
}

/// The rows of a log2 matrix, or of counts with enough reads, that change enough, in ascending order.
/// There may be none.
///
/// Each gene uses the values that it has, and tied variances go by gene order. Takes time linear in
/// the size of `x`.
inline Result<mstat_indices> filter_genes(
    Context &context,
    const Matrix &x,
    const FilterOptions &options = {}) {
  return context.call<mstat_indices>(mstat_filter_genes, x, &options);
}

/// Writes each gene's triangular moving average into `smoothed`, sample after sample.
///
/// Samples keep their columns. The weights are renormalised over the values in the window, so a
/// result is missing only if all of those are. Takes time in the size of `x` times the width.
inline void smooth_expression(
    Context &context,
    const Matrix &x,
    const Buffer &smoothed,
    const SmoothOptions &options = {}) {
  context.run(mstat_smooth_expression, x, smoothed, &options);
}

/// Matches genes through a table of orthologues, standardises each within each data set, and pools.
///
/// `species` has a name per data set. `orthologs` holds the table's columns, labelled by species
/// as in `human` or `human_symbol`; within one species it may be empty. Of the rows that share a
/// gene name, the most variable is used, and genes with too few reads are not. Missing values stay missing.
inline Merged merge_species(
    Context &context,
    const Matrices &datasets,
    const Names &species,
    const NameSets &orthologs,
    const MergeOptions &options = {}) {
  return context.call<mstat_merged>(mstat_merge_species, datasets, species, orthologs, &options);
}

/// The same as `standardize_genes`, but writing sample after sample, as R stores a matrix.
inline Standardized standardize_genes_by_sample(
    Context &context,
    const Matrix &x,
    const Buffer &scores) {
  return context.call<mstat_standardized>(mstat_standardize_genes_by_sample, x, scores);
}

/// Writes the log2 counts per million of every gene into `logs`, sample after sample.
///
/// Samples are scaled by the trimmed mean of M values (Robinson and Oshlack 2010), unless the matrix
/// has factors. Two reads at the mean depth are added first. Takes time linear in the size of `x`.
inline Normalized normalize_counts(
    Context &context,
    const Matrix &x,
    const Buffer &logs) {
  return context.call<mstat_normalized>(mstat_normalize_counts, x, logs);
}

/// Whether analyses take `x` as read counts or as it is; never auto.
///
/// Counts have at least 30 genes, nothing negative, and values beyond 25 that are whole or, as
/// estimated counts are, often whole. Other unlogged values whose samples differ in depth are refused.
inline Result<mstat_judgement> judge_values(
    Context &context,
    const Matrix &x) {
  return context.call<mstat_judgement>(mstat_judge_values, x);
}

/// Pairs the names of two lists.
///
/// This is how every analysis pairs what has names. An empty name has no partner. A shared name may
/// repeat only if the shared names stand in the same order in both lists. Lists with no name in
/// common are refused, unless one just numbers its rows, and so are lists that would match far
/// better but for letter case or punctuation. The lists' labels stand for them in messages.
inline Matches match_names(
    Context &context,
    const NameSets &lists,
    const MatchOptions &options = {}) {
  return context.call<mstat_matches>(mstat_match_names, lists, &options);
}

/// Scores and ranks every gene against an outcome.
///
/// Each gene uses the values that it has. One that cannot be scored gets a status and the last
/// rank, and does not count as a test. The scores from class moments read the matrix once.
inline Ranking rank_genes(
    Context &context,
    const Matrix &x,
    const Outcome &y,
    const RankOptions &options = {}) {
  return context.call<mstat_ranking>(mstat_rank_genes, x, y, &options);
}

/// Adjusted p-values in the order of `p`. Missing ones stay missing and do not count as tests.
inline Result<mstat_doubles> adjust_p(
    Context &context,
    const Doubles &p,
    const AdjustOptions &options = {}) {
  return context.call<mstat_doubles>(mstat_adjust_p, p, &options);
}

/// Tests every gene by permuting the outcome among the samples of each stratum.
///
/// With covariates or weights, the t and F tests permute standardised residuals. Samples
/// whose uneven noise would inflate the statistic are scaled to even noise before they are permuted.
/// Takes time permutations × the size of `x`, and memory for a few copies of `x`, however many
/// permutations there are.
inline Permutations permute_genes(
    Context &context,
    const Matrix &x,
    const Outcome &y,
    const PermuteOptions &options = {}) {
  return context.call<mstat_permutations>(mstat_permute_genes, x, y, &options);
}

/// Computes one of `parts` equal ranges of the replicates of `permute_genes`.
///
/// Add the parts up with `merge_parts`, and give the sum to that analysis as its option `counted`.
inline Counted permute_genes_part(
    Context &context,
    const Matrix &x,
    const Outcome &y,
    const Index &part,
    size_t parts,
    const PermuteOptions &options = {}) {
  return context.call<mstat_counted>(mstat_permute_genes_part, x, y, part, parts, &options);
}

/// Compares each group with all other samples on every gene, within strata if there are any.
///
/// One pass serves all groups, and of a sparse matrix it reads only the stored entries. Groups that were
/// found by clustering this matrix differ by construction, so their p-values only order the genes.
inline Markers rank_markers(
    Context &context,
    const Matrix &x,
    const Outcome &group,
    const MarkerOptions &options = {}) {
  return context.call<mstat_markers>(mstat_rank_markers, x, group, &options);
}

/// Cross-validates every pair of a ranker and a criterion on the same folds.
///
/// Each training set is ranked once per ranker. A criterion that is a classifier also predicts.
inline SelectorTable compare_selectors(
    Context &context,
    const Matrix &x,
    const Outcome &y,
    const SignatureOptions &options = {}) {
  return context.call<mstat_selector_table>(mstat_compare_selectors, x, y, &options);
}

/// Selects a few genes and a rule that predicts the outcome from them.
///
/// The whole procedure, with its filtering, scaling and tuning, is repeated in an outer loop, which gives
/// its performance and its probabilities. With k folds, a penalised rule is fitted at most
/// (2k + 1)(k + 1) times, and
/// each ranker of an ensemble runs at most k(k + 1)²/2 times.
inline Signature select_signature(
    Context &context,
    const Matrix &x,
    const Outcome &y,
    const SignatureOptions &options = {}) {
  return context.call<mstat_signature>(mstat_select_signature, x, y, &options);
}

/// Applies a model to a cohort, or to one patient.
///
/// Genes are found in `x` by the model's names, or by `names` unless that is empty. If either side has no
/// names, `x` must have the rows of training. If both hold counts, each sample is normalised by itself.
inline Prediction predict_signature(
    Context &context,
    const mstat_signature_model &model,
    const Names &names,
    const Matrix &x,
    const PredictOptions &options = {}) {
  return context.call<mstat_prediction>(mstat_predict_signature, &model, names, x, &options);
}

/// A classifier with the names of its genes and classes, which may be empty, as a model that
/// `export_model` and `predict_signature` take.
inline SignatureModel classifier_model(
    Context &context,
    const mstat_classifier &classifier,
    const Names &gene_names,
    const Names &class_names) {
  return context.call<mstat_signature_model>(mstat_classifier_model, &classifier, gene_names, class_names);
}

/// Writes a model as versioned JSON text, with every bit of its numbers and no patient's outcome.
inline ModelText export_model(
    Context &context,
    const mstat_signature_model &model) {
  return context.call<mstat_model_text>(mstat_export_model, &model);
}

/// Reads the text of `export_model`. A model that is damaged, or from a later version, is refused.
inline SignatureModel import_model(
    Context &context,
    const std::string &text) {
  return context.call<mstat_signature_model>(mstat_import_model, text.c_str());
}

/// Draws the truth for cohorts of `genes` genes.
///
/// Markers are spread evenly over the subtypes, shift up or down at random, and fall into modules
/// only by chance.
inline CohortModel simulate_truth(
    Context &context,
    size_t genes,
    const TruthOptions &options = {}) {
  return context.call<mstat_cohort_model>(mstat_simulate_truth, genes, &options);
}

/// Draws `samples` samples, and writes their expression sample after sample into `x`.
///
/// Expression is normal, unless reads are counted. Survival and censoring are exponential. Censoring,
/// quality, batch and depth are independent of the subtype. A sample depends only on the model, the
/// options and its own number.
inline Cohort simulate_cohort(
    Context &context,
    const mstat_cohort_model &model,
    size_t samples,
    const Buffer &x,
    const CohortOptions &options = {}) {
  return context.call<mstat_cohort>(mstat_simulate_cohort, &model, samples, x, &options);
}

/// Draws as many clones of each gene as `sizes` says, and writes clone after clone into `x`: 1 for
/// each of the `probes` that it shows, else 0.
///
/// True and false sites are Poisson processes along the gene, and clones start at one end of it.
inline Fingerprints simulate_fingerprints(
    Context &context,
    const Sizes &sizes,
    size_t probes,
    const Buffer &x,
    const FingerprintOptions &options = {}) {
  return context.call<mstat_fingerprints>(mstat_simulate_fingerprints, sizes, probes, x, &options);
}

/// Draws a Boolean model of `genes` independent normal genes. No gene is in two signatures.
inline ExpressionModel simulate_profiles(
    Context &context,
    size_t genes,
    const DesignOptions &options = {}) {
  return context.call<mstat_expression_model>(mstat_simulate_profiles, genes, &options);
}

/// Draws independent samples of the first class and then of the second, and writes them sample after
/// sample into `x`. In each, its class's profile holds and the other does not.
///
/// Takes time proportional to the size of `x` times the model's factors.
inline ExpressionSamples simulate_expression(
    Context &context,
    const mstat_expression_model &model,
    const Buffer &x,
    const ExpressionOptions &options = {}) {
  return context.call<mstat_expression_samples>(mstat_simulate_expression, &model, x, &options);
}

/// Evaluates a model's signatures and profiles on any samples of its genes.
///
/// Only the relevant genes are read, and none of their values may be missing.
inline Evaluation evaluate_profiles(
    Context &context,
    const mstat_expression_model &model,
    const Matrix &x) {
  return context.call<mstat_evaluation>(mstat_evaluate_profiles, &model, x);
}

/// Measures how much two or more sets of genes, out of `n_genes`, agree.
///
/// A gene listed twice in a set counts once. Nogueira, Kuncheva and ANHD take time linear in the
/// members; the others compare every pair of sets.
inline Stability stability(
    Context &context,
    const Sets &sets,
    size_t n_genes,
    const StabilityOptions &options = {}) {
  return context.call<mstat_stability_result>(mstat_stability, sets, n_genes, &options);
}

/// Compares each two rankings: the overlap of their lists of each size in `top`, and the distance
/// between their relevances. `relevance` has a gene in each row and a ranking in each column. No sizes
/// mean 200 and 400, or all genes if there are fewer.
inline RankingAgreement compare_rankings(
    Context &context,
    const Matrix &relevance,
    const Sizes &top) {
  return context.call<mstat_ranking_agreement>(mstat_compare_rankings, relevance, top);
}

/// Measures how much rankings agree, as a whole and in their lists of each size in `top`.
/// `relevance` has a gene in each row and a ranking in each column. No sizes mean a ladder from 5 to 1,000.
inline RankingStability ranking_stability(
    Context &context,
    const Matrix &relevance,
    const Sizes &top) {
  return context.call<mstat_ranking_stability_result>(mstat_ranking_stability, relevance, top);
}

/// Orders the genes by their mean rank over several rankings. `relevance` has a gene in each row and
/// a ranking in each column.
inline AggregateRanking aggregate_rankings(
    Context &context,
    const Matrix &relevance) {
  return context.call<mstat_aggregate_ranking>(mstat_aggregate_rankings, relevance);
}

/// Ranks the genes on each of several stratified resamples, and counts how often each is in the top.
///
/// Takes one ranking's time per resample; the matrix is never copied.
inline Selection resample_selection(
    Context &context,
    const Matrix &x,
    const Outcome &y,
    const SelectionOptions &options = {}) {
  return context.call<mstat_selection>(mstat_resample_selection, x, y, &options);
}

/// Clusters the samples on standardised genes and, unless `y` is empty, compares the clusters' survival.
///
/// With neither genes nor follow-up it takes the most variable genes. Samples without follow-up are
/// clustered, and left out of the comparison only. The p-value is valid only if the genes were chosen
/// without this cohort's survival; `trained_on` lets that be checked.
inline Subtypes find_subtypes(
    Context &context,
    const Matrix &x,
    const Survival &y,
    const Genes &genes,
    const SubtypeOptions &options = {}) {
  return context.call<mstat_subtypes>(mstat_find_subtypes, x, y, genes, &options);
}

/// Finds subtypes on the genes that go best with this cohort's own survival.
///
/// Genes are ranked by their correlation with the log-rank scores. The p-value comes from repeating
/// selection, clustering and test with the follow-up permuted within strata. The asymptotic p-value
/// ignores the selection, and is far too small.
inline Subtypes discover_subtypes(
    Context &context,
    const Matrix &x,
    const Survival &y,
    const SubtypeOptions &options = {}) {
  return context.call<mstat_subtypes>(mstat_discover_subtypes, x, y, &options);
}

/// A model that assigns new patients to the clusters of a cohort, such as those of `consensus_clusters`.
///
/// With no `genes` it uses all that vary. `predict_signature` applies it, and `export_model` writes it.
inline SignatureModel subtype_model(
    Context &context,
    const Matrix &x,
    const Labels &cluster,
    const Genes &genes,
    const AssignOptions &options = {}) {
  return context.call<mstat_signature_model>(mstat_subtype_model, x, cluster, genes, &options);
}

/// Fits a Boolean model to two classes of real samples, none of whose values may be missing.
///
/// It keeps each gene's distribution, the correlation between genes, the number and the sizes of
/// the effects, and how well the classes can be separated. Time and memory are linear in the size of `x`.
inline ExpressionModel simulate_like(
    Context &context,
    const Matrix &x,
    const Labels &y,
    const LikeOptions &options = {}) {
  return context.call<mstat_expression_model>(mstat_simulate_like, x, y, &options);
}

/// Tests whether two classes of real samples could have come from a model, by three summary curves.
///
/// For a model that was fitted to the same samples, the test is conservative.
inline FitTest assess_fit(
    Context &context,
    const mstat_expression_model &model,
    const Matrix &x,
    const Labels &y,
    const FitOptions &options = {}) {
  return context.call<mstat_fit_test>(mstat_assess_fit, &model, x, y, &options);
}

/// Draws data sets from a model, and scores every ranker on each by the relevant genes that it finds.
inline Recovery assess_rankers(
    Context &context,
    const mstat_expression_model &model,
    const RecoveryOptions &options = {}) {
  return context.call<mstat_recovery>(mstat_assess_rankers, &model, &options);
}

/// Fits a model to real data, and compares each two rankers on those data and on the model's.
inline Realism assess_realism(
    Context &context,
    const Matrix &x,
    const Labels &y,
    const RealismOptions &options = {}) {
  return context.call<mstat_realism>(mstat_assess_realism, x, y, &options);
}

/// Estimates a survival curve for each code in `group`, or one with code 0 if that is empty.
///
/// Takes time linear in the subjects, unless their times are very unevenly spread.
inline KaplanMeier kaplan_meier(
    Context &context,
    const Survival &survival,
    const Ints &group,
    const KaplanMeierOptions &options = {}) {
  return context.call<mstat_kaplan_meier_result>(mstat_kaplan_meier, survival, group, &options);
}

/// Tests whether survival differs between the 2 to 256 codes in `group`.
///
/// The chi-square law rejects too often for small groups. So by default the p-value follows the
/// permutation law, within strata, when a group expects under 5 events or its share of the subjects
/// times all events is under 20. It has no floor. Takes time linear in the subjects.
inline Logrank logrank(
    Context &context,
    const Survival &survival,
    const Ints &group,
    const LogrankOptions &options = {}) {
  return context.call<mstat_logrank_result>(mstat_logrank, survival, group, &options);
}

/// Runs `logrank` on the subjects of each two groups, and adjusts the p-values.
inline PairwiseLogrank pairwise_logrank(
    Context &context,
    const Survival &survival,
    const Ints &group,
    const PairwiseOptions &options = {}) {
  return context.call<mstat_pairwise_result>(mstat_pairwise_logrank, survival, group, &options);
}

/// Fits a Cox model. `covariates` has one in each row and a subject in each column, as genes do.
///
/// A covariate that separates the events, or adds nothing to earlier ones, gets a status and does
/// not fail the fit. Each iteration takes time subjects × covariates², for up to 1,000 covariates.
inline CoxFit cox_fit(
    Context &context,
    const Survival &survival,
    const Matrix &covariates,
    const CoxOptions &options = {}) {
  return context.call<mstat_cox_result>(mstat_cox_fit, survival, covariates, &options);
}

/// Harrell's concordance of `risk`, where higher means an earlier event.
///
/// A pair of one stratum is comparable if one has the event while the other is at risk and does
/// not. Takes time n log n.
inline Concordance concordance_index(
    Context &context,
    const Survival &survival,
    const Doubles &risk) {
  return context.call<mstat_concordance_result>(mstat_concordance_index, survival, risk);
}

}  // namespace markerstat

#endif  // MARKERSTAT_HPP
