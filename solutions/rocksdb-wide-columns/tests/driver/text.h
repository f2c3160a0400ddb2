// Values as commands name them, and as answers show them.
#pragma once

#include <rocksdb/status.h>
#include <rocksdb/wide_columns.h>
#include <zlib.h>

#include <sstream>
#include <string>
#include <vector>

using namespace rocksdb;
using Words = std::vector<std::string>;

// Every value is a stretch of these bytes, which the verifier supplies.
inline std::string pool;

inline Words Split(const std::string& text, char separator) {
  Words words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) {
    words.push_back(word);
  }
  return words;
}

inline std::string Join(const Words& words, const char* separator) {
  std::string text;
  for (size_t i = 0; i < words.size(); ++i) {
    text += (i ? separator : "") + words[i];
  }
  return text;
}

// SIZE@OFFSET
inline std::string ValueOf(const std::string& word) {
  return pool.substr(std::stoul(word.substr(word.find('@') + 1)),
                     std::stoul(word));
}

inline std::string Show(const Slice& value) {
  const auto* bytes = reinterpret_cast<const Bytef*>(value.data());
  return std::to_string(value.size()) + ":" +
         std::to_string(crc32_z(0, bytes, value.size()));
}

inline std::string Show(const WideColumns& columns) {
  Words shown;
  for (const WideColumn& column : columns) {
    shown.push_back(column.name().ToString() + "=" + Show(column.value()));
  }
  return "{" + Join(shown, ",") + "}";
}

inline std::string Show(const Status& status) {
  if (status.ok()) return "ok";
  if (status.IsNotFound()) return "absent";
  if (status.IsIncomplete()) return "incomplete";
  if (status.IsAborted()) return "aborted";
  return "error " + status.ToString();
}

template <typename Result>
std::string Show(const Status& status, const Result& result) {
  return status.ok() ? Show(result) : Show(status);
}

// Ends a command, whose answer it then is.
struct Failure {
  Status status;
};

inline void Require(const Status& status) {
  if (!status.ok()) throw Failure{status};
}
