#include "region.h"

#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif

namespace layoutgen {

std::shared_ptr<Region> Region::Map(int fd, uint64_t offset, size_t length, Options options) {
  const size_t lead = offset % sysconf(_SC_PAGESIZE);
  const int protection = PROT_READ | (options.writable ? PROT_WRITE : 0);
  // Huge pages must be asked for before any page is touched.
  const int populate = options.prefault && !options.huge_pages ? MAP_POPULATE : 0;
  void* pages = mmap(nullptr, lead + length, protection, MAP_SHARED | populate, fd, offset - lead);
  if (pages == MAP_FAILED) return nullptr;
  if (options.huge_pages) {
    // Both are hints, which a kernel may decline.
    madvise(pages, lead + length, MADV_HUGEPAGE);
    if (options.prefault) madvise(pages, lead + length, MADV_POPULATE_READ);
  }
  return std::make_shared<Region>(pages, lead, length);
}

Region::Region(void* pages, size_t lead, size_t length) : pages_(pages), lead_(lead), length_(length) {
  guard_.emplace(pages, lead + length);
}

Region::~Region() {
  // Before the unmapping, after which the addresses may be someone else's.
  guard_.reset();
  munmap(pages_, lead_ + length_);
}

}  // namespace layoutgen
