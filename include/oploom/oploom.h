#pragma once

// The whole public API, but for the runtime and gradients: see runtime.h and func.h.

#include "oploom/boxed.h"
#include "oploom/cuda.h"
#include "oploom/error.h"
#include "oploom/from_memory.h"
#include "oploom/indexing.h"
#include "oploom/operators.h"
#include "oploom/ops.h"
#include "oploom/packs.h"
#include "oploom/profiler.h"
#include "oploom/settings.h"
#include "oploom/tensor.h"
