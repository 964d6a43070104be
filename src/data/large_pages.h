#ifndef CONGENIAL_DATA_LARGE_PAGES_H_
#define CONGENIAL_DATA_LARGE_PAGES_H_

#include <memory>

#include "data/types.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace congenial {

// For a matrix that is still unwritten, and whose rows will be visited in no order. With small pages it would
// outgrow the processor's table of addresses.
inline void ask_for_large_pages([[maybe_unused]] Matrix& matrix) {
#ifdef __linux__
  constexpr std::size_t kPage = 1 << 21;
  void* start = matrix.data();
  std::size_t bytes = matrix.size() * sizeof(double);
  if (std::align(kPage, kPage, start, bytes) != nullptr) madvise(start, bytes / kPage * kPage, MADV_HUGEPAGE);
#endif
}

}  // namespace congenial

#endif
