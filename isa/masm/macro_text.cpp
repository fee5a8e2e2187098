#include "isa/masm/macro_text.hpp"

#include <algorithm>

#include "isa/masm/expression.hpp"
#include "isa/masm/statement.hpp"
#include "isa/source/text.hpp"

namespace backframe::isa::masm {
namespace {

constexpr size_t kLongestExpandedLine = 64 << 10;

/// Follows strings through a text, a character at a time.
class Quoting {
 public:
  /// Whether `c` is part of a string or one of its quotes.
  bool covers(char c) {
    if (quote_ == 0) return (quote_ = c == '\'' || c == '"' ? c : '\0') != 0;
    if (c == quote_) quote_ = 0;
    return true;
  }
  bool inString() const { return quote_ != 0; }

 private:
  char quote_ = 0;
};

void appendExpanded(Assembly& assembly, Tokens& tokens, std::vector<Token>& expanded) {
  while (!tokens.atEnd()) {
    const Token& token = tokens.peek();
    std::optional<std::string> text = callMacroFunction(assembly, tokens);
    if (!text) {
      const std::string* named = assembly.textMacro(tokens.take().key);
      if (named == nullptr) {
        expanded.push_back(token);
        continue;
      }
      text = *named;
    }
    const Nesting nesting(assembly, "the definition of '" + token.text + "'");
    std::vector<Token> parts = tokenize(*text);
    for (Token& part : parts) {
      assembly.charge(sizeof part + part.text.size());
      part.offset = token.offset;
    }
    Tokens inner(parts);
    appendExpanded(assembly, inner, expanded);
  }
}

}  // namespace

void expandTextMacros(Assembly& assembly, Tokens& tokens) {
  const auto expands = [&](const Token& token) {
    return assembly.textMacro(token.key) != nullptr || assembly.macros.contains(token.key);
  };
  if (std::ranges::none_of(tokens.remaining(), expands)) return;
  std::vector<Token> expanded;
  appendExpanded(assembly, tokens, expanded);
  tokens.replaceRemaining(std::move(expanded));
}

std::vector<std::string_view> splitArguments(std::string_view text) {
  if (trimmed(text).empty()) return {};
  std::vector<std::string_view> parts;
  Quoting quoting;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (quoting.covers(text[i])) continue;
    if (text[i] == '!') {
      ++i;
    } else if (text[i] == '<' || text[i] == '(') {
      ++depth;
    } else if (text[i] == '>' || text[i] == ')') {
      depth -= depth > 0;
    } else if (text[i] == ',' && depth == 0) {
      parts.push_back(trimmed(text.substr(start, i - start)));
      start = i + 1;
    }
  }
  parts.push_back(trimmed(text.substr(start)));
  return parts;
}

std::string argumentValue(Assembly& assembly, std::string_view argument) {
  if (argument.starts_with('%')) {
    if (const std::string* text = assembly.textMacro(lowered(trimmed(argument.substr(1))))) return *text;
    Tokens tokens(argument.substr(1));
    expandTextMacros(assembly, tokens);
    return std::to_string(parseConstant(assembly, tokens));
  }
  if (argument.starts_with('<') && argument.ends_with('>'))
    argument = argument.substr(1, argument.size() - 2);
  std::string value;
  Quoting quoting;
  for (size_t i = 0; i < argument.size(); ++i) {
    if (!quoting.covers(argument[i]) && argument[i] == '!' && i + 1 < argument.size()) ++i;
    value += argument[i];
  }
  return value;
}

std::vector<std::string> textArguments(Assembly& assembly, std::string_view text) {
  std::vector<std::string> values;
  for (const std::string_view argument : splitArguments(text)) {
    const std::string* named = assembly.textMacro(lowered(argument));
    values.push_back(named != nullptr ? *named : argumentValue(assembly, argument));
    assembly.charge(values.back().size());
  }
  return values;
}

std::string substitute(Assembly& assembly, std::string_view line, const Replacements& replacements) {
  const bool joins = !trimmed(line).starts_with('.');  // After .IF an ampersand is an operator.
  std::string result;
  Quoting quoting;
  for (size_t at = 0; at < line.size();) {
    const size_t end = std::find_if_not(line.begin() + at, line.end(), continuesName) - line.begin();
    if (end == at) {
      quoting.covers(line[at]);
      result += line[at++];
      continue;
    }
    const std::string_view word = line.substr(at, end - at);
    const bool joinedBefore = joins && at > 0 && line[at - 1] == '&';
    const bool joinedAfter = joins && line.substr(end).starts_with('&');
    const auto found = replacements.find(lowered(word));
    at = end;
    if (found == replacements.end() || (quoting.inString() && !joinedBefore && !joinedAfter)) {
      result += word;
      continue;
    }
    if (joinedBefore && result.ends_with('&')) result.pop_back();
    result += found->second;
    if (result.size() > kLongestExpandedLine)
      assembly.giveUp("a line expands past the limit of 64 KiB; does a macro never end?");
    at += joinedAfter;
  }
  return result;
}

}  // namespace backframe::isa::masm
