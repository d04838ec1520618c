// Calls ops of a selective build, and others. Each line is a result or a refusal.

#include <oploom/oploom.h>

#include <iostream>

namespace {

template <class Call>
void attempt(const Call& call) {
  try {
    std::cout << call() << '\n';
  } catch (const oploom::NotImplementedError& error) {
    std::cout << error.what() << '\n';
  }
}

}  // namespace

int main() {
  const oploom::Tensor x = oploom::tensor({1.0F, 2.0F, 4.0F});
  attempt([&] { return x.cumsum(0); });
  attempt([&] { return oploom::div(x, x + 0); });
  attempt([&] { return oploom::div(x, x.cumsum(0), "floor"); });
  attempt([&] { return oploom::call("sort", {x})[0]; });
  attempt([&] { return x.unsqueeze(0); });
  attempt([&] { return x.to(oploom::kFloat64).cumsum(0); });
  attempt([&] { return oploom::op_signatures().size(); });
}
