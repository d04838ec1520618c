// Prints a line for each way to call the example pack, and tries to load each argument as a pack.

#include <oploom/oploom.h>
#include <signal_ops/ops.h>

#include <iostream>

int main(int argc, char** argv) {
  const oploom::Tensor x = oploom::tensor({1.0F, 7.0F, -5.0F});
  std::cout << signal_ops::soft_threshold(x, 2) << '\n' << signal_ops::running_rms(x) << '\n';
  oploom::register_pack(signal_ops::op_pack());
  std::cout << oploom::call("signal_ops::moving_average", {x, 2})[0] << '\n';
  for (int i = 1; i < argc; ++i) {
    try {
      std::cout << oploom::load_pack(argv[i]) << '\n';
    } catch (const oploom::ValueError& error) {
      std::cout << error.what() << '\n';
    }
  }
}
