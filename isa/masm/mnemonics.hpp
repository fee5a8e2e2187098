#pragma once

#include <Zydis/Mnemonic.h>

#include <string>
#include <vector>

namespace backframe::isa::masm {

/// The instructions and prefixes of the 8086 to the 486 and their x87, in lower case, with MASM's synonyms.
const std::vector<std::string_view>& mnemonics();
bool isMnemonic(std::string_view key);
constexpr std::string_view kShifts = "shl sal shr sar rol ror rcl rcr";
/// Invalid for prefixes, and for forms that stand for another, such as `movs` and `finit`.
ZydisMnemonic zydisMnemonic(std::string_view key);

}  // namespace backframe::isa::masm
