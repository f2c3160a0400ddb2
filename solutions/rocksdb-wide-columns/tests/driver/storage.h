// What a database says of its files, and what its table files really hold.
#pragma once

#include <rocksdb/sst_file_reader.h>

#include "database.h"

template <typename... Numbers>
std::string Row(Numbers... numbers) {
  return "[" + Join({std::to_string(numbers)...}, ",") + "]";
}

// As JSON. The live tables are linked into kept/, to be read later.
inline std::string Inspect(const Database& database) {
  namespace fs = std::filesystem;
  WaitForCompactOptions waiting;
  waiting.wait_for_purge = true;
  Require(database.db->WaitForCompact(waiting));
  fs::create_directory("kept");
  Words families, on_disk;
  for (ColumnFamilyHandle* handle : database.handles) {
    ColumnFamilyMetaData family;
    database.db->GetColumnFamilyMetaData(handle, &family);
    Words tables, blob_files;
    for (const LevelMetaData& level : family.levels) {
      for (const SstFileMetaData& it : level.files) {
        const std::string kept = "kept/" + std::to_string(it.file_number);
        if (!fs::exists(kept)) {
          fs::create_hard_link("main/" + it.relative_filename, kept);
        }
        tables.push_back(Row(it.file_number, level.level,
                             it.oldest_blob_file_number, it.size));
      }
    }
    for (const BlobMetaData& it : family.blob_files) {
      blob_files.push_back(Row(it.blob_file_number, it.total_blob_count,
                               it.total_blob_bytes, it.garbage_blob_count,
                               it.garbage_blob_bytes));
    }
    families.push_back("[[" + Join(tables, ",") + "],[" +
                       Join(blob_files, ",") + "]]");
  }
  for (const fs::directory_entry& file : fs::directory_iterator("main")) {
    if (file.path().extension() == ".blob") {
      on_disk.push_back(Row(std::stoul(file.path().stem()), file.file_size()));
    }
  }
  return "[[" + Join(families, ",") + "],[" + Join(on_disk, ",") + "]]";
}

// KEY:VALUE in hex for each entry, with the internal key.
inline std::string DumpTable(const std::string& number) {
  SstFileReader reader{Options()};
  Require(reader.Open("kept/" + number));
  Words entries;
  const std::unique_ptr<Iterator> it = reader.NewTableIterator();
  for (it->SeekToFirst(); it->Valid(); it->Next()) {
    entries.push_back(it->key().ToString(true) + ":" +
                      it->value().ToString(true));
  }
  Require(it->status());
  return Join(entries, " ");
}
