#pragma once

// The handling of text in macros, where tokens do not count.

#include "isa/masm/assembly.hpp"

namespace backframe::isa::masm {

/// Splits at the commas that are outside quotes and brackets. Each part is as it was written.
std::vector<std::string_view> splitArguments(std::string_view text);
/// What an argument stands for: `<a, b>` loses its brackets, `!>` its mark, and `%n+1` becomes a number.
std::string argumentValue(Assembly& assembly, std::string_view argument);
/// The values of arguments that may also be the names of text macros.
std::vector<std::string> textArguments(Assembly& assembly, std::string_view text);

/// Replaces text macros, and calls of macros that give a value, in what is left of a line.
void expandTextMacros(Assembly& assembly, Tokens& tokens);

using Replacements = std::map<std::string, std::string>;  ///< By parameter, in lower case.
/// Replaces parameters. An `&` joins one to its neighbour, and marks one inside a string.
std::string substitute(Assembly& assembly, std::string_view line, const Replacements& replacements);

}  // namespace backframe::isa::masm
