// MACRO, and the blocks that repeat: REPT, IRP, IRPC and WHILE.

#include <utility>

#include "isa/masm/macro_text.hpp"
#include "isa/masm/statement.hpp"

namespace backframe::isa::masm {
namespace {

bool opensBody(const Tokens& line) {
  const Token& keyword = line.peek(line.peek(1).key == ":" ? 2 : 0);
  size_t afterName = 1;
  while (line.peek(afterName).key == "&" || line.peek(afterName - 1).key == "&") {
    if (line.peek(afterName).key == "macro") break;
    ++afterName;
  }
  return isAmong(keyword.key, "macro rept repeat irp irpc for forc while") ||
         line.peek(afterName).key == "macro";
}

bool closesBody(const Tokens& line) {
  return line.peek().key == "endm" || line.peek(line.peek(1).key == ":" ? 2 : 1).key == "endm";
}

/// Reads up to the matching ENDM.
Macro takeBody(Assembly& assembly, const Statement& statement) {
  Macro macro{.builtIn = assembly.pass.inLibrary};
  int depth = 0;
  while (const Line* line = takeLine(assembly)) {
    Tokens tokens(line->text);
    if (closesBody(tokens) && depth-- == 0) {
      if (tokens.peek(1).key == ":") macro.body.push_back({line->source, tokens.peek().text + ":"});
      return macro;
    }
    depth += opensBody(tokens);
    macro.givesValue |= tokens.peek().key == "exitm" && tokens.peek(1).kind != Token::Kind::end;
    // With a type, a LOCAL is a procedure's variable.
    if (depth == 0 && line->text.find(':') == std::string::npos && tokens.accept("local")) {
      for (const Token& token : tokens.takeRemaining()) {
        if (token.isName()) macro.locals.push_back(token.key);
      }
    } else {
      macro.body.push_back(*line);
    }
  }
  statement.keyword.fail("this " + statement.keyword.text + " has no ENDM");
}

/// `name`, `name:REQ`, `name:=<default>` or `name:VARARG`. Blanks may stand for commas.
std::vector<Macro::Parameter> parseParameters(Assembly& assembly, std::string_view text) {
  std::vector<Macro::Parameter> parameters;
  for (const std::string_view part : splitArguments(text)) {
    Statement tokens(part);
    while (tokens.peek().isName()) parameters.push_back({tokens.take().key});
    if (tokens.atEnd()) continue;
    if (parameters.empty() || !tokens.accept(":")) tokens.expected("the name of a parameter");
    parameters.back().required = tokens.accept("req");
    parameters.back().takesTheRest = tokens.accept("vararg") || tokens.accept("rest");
    if (tokens.accept("=")) parameters.back().fallback = argumentValue(assembly, tokens.takeText());
  }
  return parameters;
}

/// `name(a, b)` means `name a, b`.
std::string_view withoutParentheses(std::string_view text) {
  int depth = 0;
  for (const Token& token : tokenize(text)) {
    depth += (token.key == "(") - (token.key == ")");
    if (depth != 0) continue;
    return token.key == ")" && token.offset + 1 == text.size() ? text.substr(1, text.size() - 2) : text;
  }
  return text;
}

/// MASM 5 and TASM also take blanks between arguments.
std::vector<std::string_view> argumentsOf(std::string_view text, const Macro& macro) {
  std::vector<std::string_view> arguments = splitArguments(text);
  if (arguments.size() != 1 || macro.parameters.size() < 2) return arguments;
  std::vector<std::string_view> words;
  for (const Token& token : tokenize(text)) {
    if (token.kind == Token::Kind::punctuation || isAmong(token.key, "offset seg ptr type length size")) {
      return arguments;
    }
    words.push_back(text.substr(token.offset, token.text.size()));
  }
  return words;
}

/// Assembles the body once. Its lines belong to `invoker`, or to themselves if that is null. Gives false if
/// it left by EXITM.
bool expand(Assembly& assembly, const Macro& macro, Replacements replacements, const SourceLine* invoker) {
  assembly.charge(kLineOverhead);
  for (const std::string& local : macro.locals) replacements[local] = assembly.makeName();
  std::vector<Line> lines;
  for (const Line& line : macro.body) {
    lines.push_back(
        {invoker != nullptr ? invoker : line.source, substitute(assembly, line.text, replacements)});
    assembly.charge(kLineOverhead + lines.back().text.size());
  }
  assembleBlock(assembly, lines);
  return !std::exchange(assembly.pass.leavingMacro, false) && !assembly.module.ended;
}

void defineMacro(Assembly& assembly, Statement& statement) {
  const std::string_view parameters = withoutParentheses(statement.takeText());
  Macro macro = takeBody(assembly, statement);
  macro.parameters = parseParameters(assembly, parameters);
  assembly.macros[statement.name.key] = std::make_shared<Macro>(std::move(macro));
}

void repeatTimes(Assembly& assembly, Statement& statement) {
  const Macro body = takeBody(assembly, statement);
  const int64_t count = parseConstant(assembly, statement);
  const Nesting nesting(assembly, "this repetition");
  for (int64_t i = 0; i < count && expand(assembly, body, {}, nullptr);) ++i;
}

void repeatWhile(Assembly& assembly, Statement& statement) {
  const Macro body = takeBody(assembly, statement);
  const std::span<const Token> condition = statement.takeRemaining();
  const Nesting nesting(assembly, "this repetition");
  for (;;) {
    Tokens tokens(condition);
    expandTextMacros(assembly, tokens);
    if (parseConstant(assembly, tokens) == 0 || !expand(assembly, body, {}, nullptr)) return;
  }
}

/// IRP goes over a list, and IRPC over characters.
void repeatForEach(Assembly& assembly, Statement& statement) {
  const Macro body = takeBody(assembly, statement);
  const std::string parameter = statement.expectName().key;
  statement.expect(",");
  const std::string list = argumentValue(assembly, statement.takeText());
  std::vector<std::string> items;
  if (statement.keyword.key.ends_with('c')) {
    for (const char character : list) items.emplace_back(1, character);
  } else {
    for (const std::string_view item : splitArguments(list)) items.push_back(argumentValue(assembly, item));
  }
  const Nesting nesting(assembly, "this repetition");
  for (const std::string& item : items) {
    if (!expand(assembly, body, {{parameter, item}}, nullptr)) return;
  }
}

void exitMacro(Assembly& assembly, Statement& statement) {
  if (assembly.pass.nesting == 0) statement.keyword.fail("EXITM must be inside a macro");
  const std::vector<std::string> value = textArguments(assembly, statement.takeText());
  assembly.pass.macroValue = value.empty() ? "" : value[0];
  assembly.pass.leavingMacro = true;
}

void purge(Assembly& assembly, Statement& statement) {
  for (const Token& name : statement.takeRemaining()) assembly.macros.erase(name.key);
}

void strayEndm(Assembly&, Statement& statement) { statement.keyword.fail("this ENDM has no MACRO"); }

}  // namespace

void invokeMacro(Assembly& assembly, Statement& statement, const Macro& macro) {
  const std::string_view text = withoutParentheses(statement.takeText());
  const std::vector<std::string_view> arguments = argumentsOf(text, macro);
  Replacements replacements;
  for (size_t i = 0; i < macro.parameters.size(); ++i) {
    const Macro::Parameter& parameter = macro.parameters[i];
    std::string& value = replacements[parameter.key] = parameter.fallback;
    if (i < arguments.size() && !arguments[i].empty()) {
      value = parameter.takesTheRest ? std::string(arguments[i].begin(), text.end())
                                     : argumentValue(assembly, arguments[i]);
    } else if (parameter.required) {
      statement.keyword.fail("macro '" + statement.keyword.text + "' needs its argument '" + parameter.key +
                             "'");
    }
  }
  const bool takesTheRest = !macro.parameters.empty() && macro.parameters.back().takesTheRest;
  if (arguments.size() > macro.parameters.size() && !takesTheRest) {
    assembly.warn(statement.keyword.offset, "macro '" + statement.keyword.text + "' has no parameter for '" +
                                                std::string(arguments[macro.parameters.size()]) + "'");
  }

  const Nesting nesting(assembly, "macro '" + statement.keyword.text + "'");
  const bool wasInLibrary = std::exchange(assembly.pass.inLibrary, macro.builtIn);
  expand(assembly, macro, std::move(replacements), assembly.pass.line->source);
  assembly.pass.inLibrary = wasInLibrary;
}

std::optional<std::string> callMacroFunction(Assembly& assembly, Tokens& tokens) {
  const Token& name = tokens.peek();
  const auto found = tokens.peek(1).key == "(" ? assembly.macros.find(name.key) : assembly.macros.end();
  if (found == assembly.macros.end() || !found->second->givesValue) return std::nullopt;
  const std::span<const Token> start = tokens.remaining().subspan(1);
  tokens.take();
  size_t count = 0;
  for (int depth = 0; count == 0 || depth > 0; ++count) {
    if (tokens.atEnd()) tokens.expected("')'");
    const std::string& key = tokens.take().key;
    depth += (key == "(") - (key == ")");
  }
  const std::string arguments = spell(start.first(count));
  Statement call(arguments);
  call.keyword = name;
  assembly.pass.macroValue.clear();
  // The line that makes the call must stay the last of the listing, to get its bytes.
  const size_t rows = assembly.pass.listing.size();
  invokeMacro(assembly, call, *std::shared_ptr(found->second));
  assembly.pass.listing.truncate(rows);
  return assembly.pass.macroValue;
}

std::vector<Directive> macroDirectives() {
  return {
      {"macro", defineMacro, Directive::named | Directive::verbatim},
      {"rept repeat", repeatTimes},
      {"while", repeatWhile, Directive::verbatim},
      {"irp irpc for forc", repeatForEach, Directive::verbatim},
      {"exitm", exitMacro, Directive::verbatim},
      {"purge", purge, Directive::verbatim},
      {"endm", strayEndm, Directive::mayBeNamed},
  };
}

}  // namespace backframe::isa::masm
