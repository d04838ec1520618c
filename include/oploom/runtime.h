#pragma once

// The graph runtime. It is not part of <oploom/oploom.h>, to keep that quick to compile.

#include "oploom/runtime/files.h"
#include "oploom/runtime/graph.h"
#include "oploom/runtime/module.h"
#include "oploom/runtime/quantize.h"
#include "oploom/runtime/report.h"
#include "oploom/runtime/training.h"
