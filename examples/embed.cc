// Scores sentences by how near their meaning is to the first one's, with the model that
// embed_export.py saved.

#include <oploom/oploom.h>
#include <oploom/runtime.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "embed_tokenizer.h"

namespace {

void score(const std::filesystem::path& folder, const std::vector<std::string>& sentences) {
  const Tokenizer tokenizer(folder / "vocab.txt");
  std::vector<std::vector<int64_t>> rows;
  int64_t length = 0;
  for (const std::string& sentence : sentences) {
    length = std::max(length, std::ssize(rows.emplace_back(tokenizer.encode(sentence))));
  }

  // Shorter sentences are padded, and the mask hides the padding.
  const int64_t batch = std::ssize(rows);
  const oploom::Tensor ids = oploom::zeros({batch, length}, oploom::kInt64);
  const oploom::Tensor mask = oploom::zeros({batch, length}, oploom::kInt64);
  for (int64_t row = 0; row < batch; ++row) {
    std::ranges::copy(rows[row], ids.mutable_data<int64_t>() + row * length);
    std::fill_n(mask.mutable_data<int64_t>() + row * length, rows[row].size(), 1);
  }

  const oploom::runtime::Module model = oploom::runtime::load(folder / "graph.yaml");
  const oploom::Tensor vectors = model.run({ids, mask})[0];

  const auto cosines = oploom::matmul(vectors, vectors.select(0, 0)).to_vector<double>();
  for (size_t i = 1; i < sentences.size(); ++i) {
    std::printf("%7.4f  %s\n", cosines[i], sentences[i].c_str());
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) {
    std::fprintf(stderr, "usage: oploom_embed FOLDER QUERY SENTENCE...\n");
    return 2;
  }
  try {
    score(argv[1], {argv + 2, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
