// A file system that counts what is done to blob files, and fails on request.
#pragma once

#include <rocksdb/file_system.h>
#include <signal.h>

#include <atomic>

#include "text.h"

struct Counters {
  std::atomic<uint64_t> read_bytes{0};
  std::atomic<uint64_t> read_calls{0};
  std::atomic<uint64_t> written_bytes{0};
  std::atomic<uint64_t> faults{0};
};

inline Counters counters;

class Fault {
 public:
  enum Kind { kNone, kRead, kFlip, kBlind, kWrite, kKill };

  void Arm(Kind kind, int spared) {
    spared_ = spared;
    kind_ = kind;
  }

  // kBlind goes on failing; the others strike once.
  bool Strikes(Kind kind) {
    if (kind_ != kind) return false;
    const int left = spared_--;
    const bool strikes = kind == kBlind ? left <= 0 : left == 0;
    counters.faults += strikes;
    return strikes;
  }

 private:
  std::atomic<Kind> kind_{kNone};
  std::atomic<int> spared_{0};
};

inline Fault fault;

class BlobInput : public FSRandomAccessFileOwnerWrapper {
 public:
  using FSRandomAccessFileOwnerWrapper::FSRandomAccessFileOwnerWrapper;

  IOStatus Read(uint64_t offset, size_t size, const IOOptions& options,
                Slice* result, char* scratch, IODebugContext*) const override {
    ++counters.read_calls;
    return ReadOne(offset, size, options, result, scratch);
  }

  IOStatus MultiRead(FSReadRequest* requests, size_t count,
                     const IOOptions& options, IODebugContext*) override {
    ++counters.read_calls;
    for (FSReadRequest* it = requests; it != requests + count; ++it) {
      it->status =
          ReadOne(it->offset, it->len, options, &it->result, it->scratch);
    }
    return IOStatus::OK();
  }

 private:
  IOStatus ReadOne(uint64_t offset, size_t size, const IOOptions& options,
                   Slice* result, char* scratch) const {
    counters.read_bytes += size;
    if (fault.Strikes(Fault::kRead) || fault.Strikes(Fault::kBlind)) {
      return IOStatus::IOError("injected");
    }
    const IOStatus status =
        target()->Read(offset, size, options, result, scratch, nullptr);
    if (status.ok() && !result->empty() && fault.Strikes(Fault::kFlip)) {
      scratch[result->size() - 1] ^= 1;
    }
    return status;
  }
};

// Syncs are skipped: a killed process loses nothing that it has written.
class Output : public FSWritableFileOwnerWrapper {
 public:
  Output(std::unique_ptr<FSWritableFile> file, bool is_blob, bool is_table)
      : FSWritableFileOwnerWrapper(std::move(file)),
        is_blob_(is_blob),
        is_table_(is_table) {}

  IOStatus Append(const Slice& data, const IOOptions& options,
                  IODebugContext* debug) override {
    if (fault.Strikes(Fault::kKill)) raise(SIGKILL);
    if ((is_blob_ || is_table_) && fault.Strikes(Fault::kWrite)) {
      return IOStatus::IOError("injected");
    }
    if (is_blob_) counters.written_bytes += data.size();
    return target()->Append(data, options, debug);
  }

  IOStatus Append(const Slice& data, const IOOptions& options,
                  const DataVerificationInfo&, IODebugContext* debug) override {
    return Append(data, options, debug);
  }

  IOStatus Sync(const IOOptions&, IODebugContext*) override { return {}; }
  IOStatus Fsync(const IOOptions&, IODebugContext*) override { return {}; }

 private:
  const bool is_blob_;
  const bool is_table_;
};

class UnsyncedDirectory : public FSDirectory {
 public:
  IOStatus Fsync(const IOOptions&, IODebugContext*) override { return {}; }
  IOStatus Close(const IOOptions&, IODebugContext*) override { return {}; }
};

class WatchedFiles : public FileSystemWrapper {
 public:
  WatchedFiles() : FileSystemWrapper(FileSystem::Default()) {}
  const char* Name() const override { return "WatchedFiles"; }

  IOStatus NewRandomAccessFile(const std::string& path,
                               const FileOptions& options,
                               std::unique_ptr<FSRandomAccessFile>* file,
                               IODebugContext* debug) override {
    const IOStatus status =
        target()->NewRandomAccessFile(path, options, file, debug);
    if (status.ok() && Slice(path).ends_with(".blob")) {
      *file = std::make_unique<BlobInput>(std::move(*file));
    }
    return status;
  }

  IOStatus NewWritableFile(const std::string& path, const FileOptions& options,
                           std::unique_ptr<FSWritableFile>* file,
                           IODebugContext* debug) override {
    const IOStatus status =
        target()->NewWritableFile(path, options, file, debug);
    if (status.ok()) {
      *file = std::make_unique<Output>(std::move(*file),
                                       Slice(path).ends_with(".blob"),
                                       Slice(path).ends_with(".sst"));
    }
    return status;
  }

  IOStatus NewDirectory(const std::string&, const IOOptions&,
                        std::unique_ptr<FSDirectory>* directory,
                        IODebugContext*) override {
    *directory = std::make_unique<UnsyncedDirectory>();
    return IOStatus::OK();
  }
};
