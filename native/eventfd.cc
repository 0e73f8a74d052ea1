// An eventfd that another program has made.
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <string>

#include "addon.h"

namespace layoutgen {
namespace {

// Gives a duplicate, whose number no other file can take. Only /proc tells an eventfd from other descriptors.
Napi::Value OpenEventfd(const Napi::CallbackInfo& info) {
  const int fd = Integer(info[0]);
  std::string target(32, '\0');
  const ssize_t size = readlink(("/proc/self/fd/" + std::to_string(fd)).c_str(), target.data(), target.size());
  if (size < 0 || target.substr(0, size) != "anon_inode:[eventfd]") return Napi::Number::New(info.Env(), -EBADF);
  return Hold(info.Env(), syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, 0));
}

void AddEvents(const Napi::CallbackInfo& info) { eventfd_write(Integer(info[0]), Integer(info[1])); }

// It never blocks, though the descriptor's flags are its owner's. A kernel that cannot promise that gives nothing.
Napi::Value TakeEvents(const Napi::CallbackInfo& info) {
  eventfd_t count = 0;
  const iovec into = {&count, sizeof count};
  syscall(SYS_preadv2, Integer(info[0]), &into, 1L, -1L, -1L, RWF_NOWAIT);
  return Napi::Number::New(info.Env(), count);
}

}  // namespace

void ExportEventfd(Napi::Object exports) {
  Export<OpenEventfd>(exports, "openEventfd");
  Export<AddEvents>(exports, "addEvents");
  Export<TakeEvents>(exports, "takeEvents");
}

}  // namespace layoutgen
