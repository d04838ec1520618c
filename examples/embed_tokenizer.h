#pragma once

// BERT's uncased WordPiece tokenizer, for ASCII text only: the rest needs Unicode's tables.

#include <cctype>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

class Tokenizer {
 public:
  /// The file has a token on each line, in order of id.
  explicit Tokenizer(const std::filesystem::path& vocabulary) {
    std::ifstream file(vocabulary);
    int64_t id = 0;
    for (std::string token; std::getline(file, token);) ids_[token] = id++;
    if (!ids_.contains("[CLS]") || !ids_.contains("[SEP]") || !ids_.contains("[UNK]")) {
      throw std::runtime_error("cannot read a BERT vocabulary from " + vocabulary.string());
    }
  }

  std::vector<int64_t> encode(const std::string& text) const {
    std::vector<int64_t> ids{ids_.at("[CLS]")};
    std::string word;
    for (const unsigned char letter : text + ' ') {
      if (letter > 127) throw std::runtime_error("this example reads only ASCII text: " + text);
      if (std::isalnum(letter) != 0) {
        word += static_cast<char>(std::tolower(letter));
        continue;
      }
      add_word(std::exchange(word, ""), ids);
      if (std::ispunct(letter) != 0) add_word({static_cast<char>(letter)}, ids);
    }
    ids.push_back(ids_.at("[SEP]"));
    return ids;
  }

 private:
  static constexpr size_t kLongestWord = 100;

  /// Takes the longest known piece again and again. A word that cannot be finished is unknown.
  void add_word(const std::string& word, std::vector<int64_t>& ids) const {
    const size_t before = ids.size();
    size_t start = 0;
    for (size_t end = word.size(); end > start && word.size() <= kLongestWord;) {
      const auto piece = ids_.find((start > 0 ? "##" : "") + word.substr(start, end - start));
      if (piece == ids_.end()) {
        --end;
      } else {
        ids.push_back(piece->second);
        start = std::exchange(end, word.size());
      }
    }
    if (start == word.size()) return;
    ids.resize(before);
    ids.push_back(ids_.at("[UNK]"));
  }

  std::unordered_map<std::string, int64_t> ids_;
};
