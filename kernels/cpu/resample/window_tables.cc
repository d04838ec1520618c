#include "kernels/cpu/resample/window_tables.h"

#include <algorithm>

#include "core/parallel.h"

namespace oploom::cpu {

AxisTable::AxisTable(const Context& context, const math::WindowAxis& given)
    : axis(given), windows(context.scratch<math::Window>(axis.outputs)) {
  // A signal's one long row has as many windows as a whole image has pixels.
  const auto for_each_output = [&](const auto& body) {
    parallel_for(axis.outputs, grain_for(32), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) body(i);
    });
  };
  for_each_output([&](int64_t i) { windows[i] = axis.window(i); });
  for (int64_t i = 0; i < axis.outputs; ++i) most_taps = std::max(most_taps, windows[i].count);
  if (!axis.has_weights()) return;
  weights = context.scratch<double>(checked_numel({axis.outputs, most_taps}));
  for_each_output([&](int64_t i) {
    for (int64_t k = 0; k < most_taps; ++k) {
      weights[i * most_taps + k] =
          k < windows[i].count ? axis.weight(windows[i], k) / windows[i].divisor : 0;
    }
    windows[i].divisor = 1;
  });
}

template <class T>
void ColumnTable::tabulate(const Context& context, const AxisTable& width, int64_t channels,
                           bool has_own_divisors) {
  const int64_t repeats = channels < kWindowLanes ? channels : 1;
  const int64_t outputs = width.axis.outputs;
  const int64_t pitch = round_up(outputs * repeats, kWindowLanes);
  const int64_t weight_rows = width.axis.has_weights() ? width.most_taps : 0;
  table_ = context.scratch<std::byte>(checked_numel({4 + weight_rows, pitch, int64_t{sizeof(T)}}));
  T* table = reinterpret_cast<T*>(table_.data());
  for (int64_t entry = 0, x = 0, channel = 0; entry < pitch; ++entry) {
    const math::Window& window = width.windows[x];
    table[entry] = static_cast<T>(window.first * channels + channel);
    table[pitch + entry] = static_cast<T>(window.first);
    table[2 * pitch + entry] = static_cast<T>(window.count);
    table[3 * pitch + entry] = static_cast<T>(has_own_divisors ? window.divisor : 1);
    for (int64_t k = 0; k < weight_rows; ++k) {
      table[(4 + k) * pitch + entry] = static_cast<T>(width.weight(x, k));
    }
    if (++channel < repeats) continue;
    channel = 0;
    x = std::min(x + 1, outputs - 1);
  }
  const auto row = [&](int64_t index) { return table_.data() + index * pitch * sizeof(T); };
  // With one tap, the dilation may be far wider than the row.
  const int64_t dilation = width.most_taps > 1 ? width.axis.dilation : 1;
  columns_ = {.entries = outputs * repeats,
              .channels = channels / repeats,
              .step = dilation * channels,
              .dilation = dilation,
              .offsets = row(0),
              .pixels = row(1),
              .counts = row(2),
              .most_taps = width.most_taps,
              .groups = nullptr,
              .places = nullptr,
              .has_unit_divisors = std::all_of(table + 3 * pitch, table + 4 * pitch,
                                               [](T divisor) { return divisor == 1; }),
              .folds_taps = folds_taps(width, channels),
              .divisors = weight_rows == 0 ? row(3) : nullptr,
              .weights = weight_rows > 0 ? row(4) : nullptr,
              .pitch = pitch};
}

template <class T>
void ColumnTable::group_entries(const Context& context, int64_t lanes) {
  if (columns_.channels > 1) return;
  groups_ = context.scratch<EntryGroup>(columns_.pitch / lanes);
  places_ = context.scratch<std::byte>(columns_.pitch * sizeof(T));
  const T* offsets = reinterpret_cast<const T*>(columns_.offsets);
  const T* counts = reinterpret_cast<const T*>(columns_.counts);
  auto* places = reinterpret_cast<Signed<sizeof(T)>*>(places_.data());
  for (int64_t first = 0, group = 0; first < columns_.pitch; first += lanes, ++group) {
    T low = offsets[first];
    T high = low;
    T fewest = counts[first];
    for (int64_t i = first + 1; i < first + lanes; ++i) {
      low = std::min(low, offsets[i]);
      high = std::max(high, offsets[i]);
      fewest = std::min(fewest, counts[i]);
    }
    bool is_run = true;
    for (int64_t i = first; i < first + lanes; ++i) {
      places[i] = offsets[i] - low;
      is_run &= places[i] == i - first;
    }
    groups_[group] = {static_cast<int64_t>(low), static_cast<int64_t>(high - low),
                      static_cast<int64_t>(fewest), is_run};
  }
  columns_.groups = groups_.data();
  columns_.places = places_.data();
}

ColumnTable::ColumnTable(const Context& context, const AxisTable& width, int64_t channels,
                         ScalarType dtype, int64_t lanes, bool has_own_divisors) {
  const auto make = [&]<class T>(T /*type*/) {
    tabulate<T>(context, width, channels, has_own_divisors);
    group_entries<T>(context, lanes);
  };
  dtype == kFloat64 ? make(double()) : make(float());
}

}  // namespace oploom::cpu
