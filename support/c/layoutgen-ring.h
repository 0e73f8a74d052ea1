/*
 * layoutgen's own ring and table formats, for C11 and C++17. layoutgen copies this file beside its output: do not edit it.
 * The package's docs/ring-format.md and docs/table-format.md have the protocols, and docs/c-and-rust.md the API.
 */
#ifndef LAYOUTGEN_RING_H
#define LAYOUTGEN_RING_H

#define LAYOUTGEN_RING_STAMP GENERATOR_PUTS_STAMP_HERE

#if !defined(__linux__) || !defined(__LP64__) || !(defined(__x86_64__) || defined(__aarch64__))
#error "layoutgen's rings need Linux on x86-64 or arm64"
#endif

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

#include "layoutgen-records.h"

#include "ring/state.h"

#include "ring/format.h"

#include "ring/linux.h"

#include "ring/errors.h"

#include "ring/files.h"

#include "ring/pulse.h"

#include "ring/waiting.h"

#include "ring/claims.h"

#include "ring/retired.h"

#include "ring/consumers.h"

#include "ring/lifecycle.h"

#include "ring/writer.h"

#include "ring/json.h"

#include "ring/compare.h"

#include "ring/upgrade.h"

#include "ring/create.h"

#include "ring/attach.h"

#include "ring/take-over.h"

#include "ring/generations.h"

#include "ring/open.h"

#include "ring/reader.h"

#include "ring/wake-up.h"

#include "table/format.h"

#include "table/open.h"

#include "table/records.h"

#endif
