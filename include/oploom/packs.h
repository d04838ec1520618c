#pragma once

// Op packs: ops that another project declares, in a namespace of its own. docs/op-packs.md is the
// guide. Once a pack is registered, calls by name and graphs know its ops as "namespace::name".

#include <string>
#include <vector>

#include "oploom/export.h"

namespace oploom {

/// What `NAMESPACE::op_pack()`, in a pack's generated header, returns.
struct OpPack;

/// Registers a pack that the program links, for the life of the process. Doing so again does
/// nothing. Throws ValueError, and registers none of the ops, if the namespace is taken or the pack
/// was built for another version. Any thread may call it at any time.
OPLOOM_API void register_pack(const OpPack& pack);

/// Loads a pack's shared library, registers it, and returns its namespace. Throws FileError if the
/// file cannot be read or loaded, and ValueError if it is no pack or register_pack() refuses it.
OPLOOM_API std::string load_pack(const std::string& path);

/// The namespaces of the registered packs, in the order that they came.
OPLOOM_API std::vector<std::string> pack_names();

}  // namespace oploom
