#include "oploom/runtime/graph.h"

#include <gtest/gtest.h>

#include "oploom/error.h"

namespace oploom::runtime {
namespace {

TEST(Graph, ProblemsAreListedInOrderOfLine) {
  try {
    refuse_problems("m.yaml", {{9, "later"}, {2, "earlier"}});
    FAIL() << "nothing was thrown";
  } catch (const ValueError& error) {
    EXPECT_STREQ(error.what(), "m.yaml:2: earlier\nm.yaml:9: later");
  }
}

}  // namespace
}  // namespace oploom::runtime
