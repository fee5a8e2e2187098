#pragma once

#include <string>
#include <vector>

#include "isa/masm/sections.hpp"
#include "isa/masm/sources.hpp"

namespace backframe::isa::masm {

/// Addresses and bytes beside the source. Lines that the assembler made are marked with a plus.
class Listing {
 public:
  void addLine(const Line& line);
  /// The last line is about to write `size` bytes.
  void addBytes(const Section& section, uint32_t size);
  /// Moves the line that came before the last `count` after them.
  void deferLine(size_t count);
  size_t size() const { return rows_.size(); }
  void truncate(size_t count) { rows_.resize(count); }
  std::string format() const;

 private:
  struct Row {
    const SourceLine* source;
    std::optional<std::string> expansion;
    const Section* section = nullptr;
    uint32_t start = 0, size = 0;
  };
  std::vector<Row> rows_;
};

}  // namespace backframe::isa::masm
