// markerstat for C++17. This is the header to include. The fields of options and results are
// documented in markerstat.h.
//
// Inputs borrow the caller's variables, which must outlive them, and keep temporaries alive.
// Options and results own their memory and are cheap to copy. Failures throw markerstat::Error.

#ifndef MARKERSTAT_HPP
#define MARKERSTAT_HPP

#include "markerstat/buffer.hpp"     // the caller's memory for a large result
#include "markerstat/choice.hpp"     // storing, printing and parsing choices
#include "markerstat/context.hpp"    // threads, memory and progress
#include "markerstat/error.hpp"      // what a failed call throws
#include "markerstat/generated.hpp"  // each choice, option, result and analysis
#include "markerstat/lists.hpp"      // genes, and sets of them
#include "markerstat/matrix.hpp"     // dense and sparse matrices
#include "markerstat/outcome.hpp"    // labels, survival and designs
#include "markerstat/owned.hpp"      // how options and results own their fields
#include "markerstat/view.hpp"       // vectors of numbers and names

#endif  // MARKERSTAT_HPP
