// Passes and copies objects with bytes that nothing wrote, as correct programs do.
#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

static std::optional<int> unlessZero(int n) { return n != 0 ? std::optional(n) : std::nullopt; }

int main() {
  std::vector<int> list{3, 1, 2};
  std::sort(list.begin(), list.end(), std::greater<>());
  std::sort(list.begin(), list.end(), [](int a, int b) { return a < b; });
  const std::optional<int> none = unlessZero(list[0] - 1);
  const std::optional<int> copy = none;
  return copy.value_or(0);
}
