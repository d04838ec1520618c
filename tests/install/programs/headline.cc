#include <oploom/oploom.h>

#include <iostream>

namespace {

void print(const char* label, const oploom::Tensor& tensor) {
  std::cout << label << ':';
  for (const int64_t value : tensor.to_vector<int64_t>()) std::cout << ' ' << value;
  std::cout << '\n';
}

}  // namespace

int main() {
  const oploom::Tensor x = oploom::arange(6).view({2, 3});
  const oploom::Tensor cells = oploom::tensor<int64_t>({3, 1, 0, 2, 3, 1}, {3, 2});
  print("cumsum", oploom::cumsum(x, 1));
  print("cumprod", x.cumprod(0));
  print("sum", oploom::sum(x, {0, 1}));
  const auto [rows, inverse, counts] = oploom::unique_dim(cells, 0, true, true, true);
  print("unique", rows);
  print("counts", counts);
  const oploom::Tensor flat = oploom::flatten_dense_tensors({x, cells});
  print("flatten", flat);
  print("unflatten", oploom::unflatten_dense_tensors(flat, {x, cells})[1]);
}
