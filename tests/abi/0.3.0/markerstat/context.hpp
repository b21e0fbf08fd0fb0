// The settings of calls, and the one place where a call is made.

#ifndef MARKERSTAT_CONTEXT_HPP
#define MARKERSTAT_CONTEXT_HPP

#include <exception>
#include <functional>

#include "owned.hpp"

namespace markerstat {

/// The settings of calls. One thread may use a context at a time.
class Context {
 public:
  /// Uses at most this many threads; 0, the default, means one per core.
  Context &threads(size_t count) {
    mstat_context_set_threads(handle_.get(), count);
    return *this;
  }

  /// Sets the memory ceiling in bytes; 0 means the default.
  Context &memory_limit(size_t bytes) {
    mstat_context_set_memory_limit(handle_.get(), bytes);
    return *this;
  }

  /// Counts positions in messages, and the codes of named classes, from 1.
  Context &count_from_one(bool from_one = true) {
    mstat_context_count_from_one(handle_.get(), from_one);
    from_one_ = from_one;
    return *this;
  }

  bool counts_from_one() const { return from_one_; }

  /// Calls `callback` on the calling thread, with the share of the work that is done.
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
    if (status) {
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
  bool from_one_ = false;
};

}  // namespace markerstat

#endif  // MARKERSTAT_CONTEXT_HPP
