// Labels points on three spirals by the votes of their nearest neighbours.

#include <oploom/oploom.h>

#include <cstdio>
#include <numbers>

using namespace oploom;

static std::pair<Tensor, Tensor> spirals(int count, double wobble) {
  const Tensor labels = arange(count) % 3;
  const Tensor radius = linspace(0.1, 1, count);
  const Tensor angle =
      5 * radius + labels * (2 * std::numbers::pi / 3) + wobble * (arange(count) * 1.7).sin();
  return {radius[{Slice(), None}] * stack({angle.cos(), angle.sin()}, -1), labels};
}

int main() {  // NOLINT(bugprone-exception-escape)
  const auto [known, labels] = spirals(600, 0.5);
  const auto [queries, truth] = spirals(200, 1.2);
  const auto [distances, neighbours] = topk(cdist(queries, known), 5, {.largest = false});
  const Tensor votes =
      (one_hot(labels[neighbours], 3) / (distances[{Ellipsis, None}] + 0.01)).sum(1);
  const Tensor wrong = votes.argmax(1) != truth;
  std::printf("%d of %ld wrong\n", wrong.sum().item<int>(), truth.size(0));
  std::printf("their median distance: %.4f\n", distances[{wrong, 0}].median().item<double>());
}
