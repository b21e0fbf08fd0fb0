// What a failed call throws.

#ifndef MARKERSTAT_ERROR_HPP
#define MARKERSTAT_ERROR_HPP

#include <markerstat.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace markerstat {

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

namespace detail {

[[noreturn]] inline void refuse(const std::string &argument, const std::string &cause) {
  throw Error(MSTAT_STATUS_INVALID_INPUT, argument.empty() ? cause : argument + ": " + cause,
              MSTAT_ERROR_CODE_INVALID, argument);
}

}  // namespace detail
}  // namespace markerstat

#endif  // MARKERSTAT_ERROR_HPP
