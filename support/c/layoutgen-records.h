/* What layoutgen's generated C records build on. layoutgen copies this file beside its output: do not edit it. */
#ifndef LAYOUTGEN_RECORDS_H
#define LAYOUTGEN_RECORDS_H

#define LAYOUTGEN_RECORDS_STAMP GENERATOR_PUTS_STAMP_HERE

#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "layoutgen's structs need a little-endian target"
#endif

#include "records/status.h"

#include "records/borrowed.h"

#include "records/structs.h"

#include "records/scalars.h"

#include "records/atomics.h"

#include "records/strings.h"

#include "records/floats.h"

#include "records/encodings.h"

#include "records/source.h"

#include "records/list.h"

#include "records/sink.h"

#include "records/link.h"

#include "records/varints.h"

#include "records/marks.h"

#include "records/checksums.h"

#endif
