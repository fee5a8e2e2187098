#pragma once

#include <string>
#include <vector>

#include "isa/masm/sources.hpp"
#include "isa/source/diagnostic.hpp"

namespace backframe::isa::masm {

/// What one pass has to say. Only the last pass is heard: earlier ones lack the values of later symbols.
class Messages {
 public:
  /// A line's first error stands for the rest, which tend to follow from it.
  void error(const Line& line, size_t offset, std::string text);
  void warning(const Line& line, size_t offset, std::string text);
  bool hasErrors() const { return !errors_.empty(); }
  /// Whether an error on this line would be kept. Looking for a near miss is too slow to do in vain.
  bool heeds(const Line& line) const;

  /// Gives the warnings, or throws `InputError` if there is an error.
  std::vector<Diagnostic> finish() const;

 private:
  struct Message {
    const SourceLine* line;
    size_t offset;
    std::string text;
  };
  static Message place(const Line& line, size_t offset, std::string text);

  std::vector<Message> errors_, warnings_;
};

}  // namespace backframe::isa::masm
