// Trains a small convolutional network on handwritten digits, from the files that digits_export.py
// saved. It holds back every fifth image, and saves the trained model as trained.yaml.

#include <oploom/oploom.h>
#include <oploom/runtime.h>

#include <cmath>
#include <cstdio>
#include <numbers>

namespace {

using namespace oploom;

constexpr int kEpochs = 12;
constexpr int64_t kBatch = 32;
constexpr double kFirstRate = 3e-3;

struct Examples {
  Tensor images;
  Tensor labels;

  Examples at(const Tensor& rows) const {
    return {images.index_select(0, rows), labels.index_select(0, rows)};
  }
};

/// Returns the mean loss.
double train_one_epoch(runtime::Session& session, const Examples& examples) {
  const int64_t count = examples.labels.size(0);
  double total = 0;
  for (const Tensor& rows : randperm(count).chunk(count / kBatch)) {
    const Examples batch = examples.at(rows);
    total += session.run({batch.images, batch.labels})[0].item<double>() * rows.numel();
  }
  return total / count;
}

void learn(const std::filesystem::path& folder) {
  manual_seed(0);
  const Examples all{runtime::load_npy(folder / "images.npy"),
                     runtime::load_npy(folder / "labels.npy")};
  const Tensor rows = arange(all.labels.size(0));
  const Examples training = all.at(rows.masked_select(rows % 5 != 0));
  const Examples held_back = all.at(rows.masked_select(rows % 5 == 0));

  runtime::Session session = runtime::load(folder / "train.yaml").session();
  runtime::Graph model = runtime::load_graph(folder / "test.yaml");
  for (int epoch = 0; epoch < kEpochs; ++epoch) {
    const double rate = kFirstRate * (1 + std::cos(std::numbers::pi * epoch / kEpochs)) / 2;
    session.set_state({{"optimizer.lr", full({}, rate, kFloat64)}});
    const double loss = train_one_epoch(session, training);
    model = runtime::with_weights(model, session.state());
    const Tensor accuracy = runtime::Module(model).run({held_back.images, held_back.labels})[1];
    std::printf("epoch %2d: loss %.4f, accuracy on held-back digits %.1f%%\n", epoch + 1, loss,
                100 * accuracy.item<double>());
  }
  runtime::save(model, folder / "trained.yaml");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fprintf(stderr, "usage: oploom_digits FOLDER\n");
    return 2;
  }
  try {
    learn(argv[1]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
