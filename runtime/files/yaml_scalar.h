#pragma once

// Scalars by the core schema of YAML 1.2. What is written means the same in YAML 1.1 as PyYAML has
// it, so that a script can rewrite a graph.

#include <optional>
#include <string>
#include <string_view>

#include "oploom/scalar.h"

namespace oploom::runtime::files {

/// The bool, integer or float that a scalar with no quotes stands for; none if it is text. Throws
/// ValueError for a number that is out of range or ambiguous.
std::optional<Scalar> parse_yaml_number(std::string_view text);

/// The shortest that gives back the same type and value.
std::string yaml_number(Scalar number);

/// In quotes, unless it is a word that can be taken for nothing else.
std::string yaml_text(std::string_view text);

}  // namespace oploom::runtime::files
