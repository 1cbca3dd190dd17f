// A C++17 engine that runs an aggregate.
#include <ferry.h>

#include <array>
#include <iostream>
#include <memory>
#include <stdexcept>

namespace {

ferry_error error;

void check(ferry_status status) {
  if (status != FERRY_OK) throw std::runtime_error(error.message);
}

template <typename Options>
Options sized() {
  Options options{};
  options.size = sizeof options;
  return options;
}

}  // namespace

int main() {
  auto load = sized<ferry_function_options>();
  load.class_name = "ferry_sum";
  ferry_function *function = nullptr;
  check(ferry_function_load(&load, &function, &error));
  std::unique_ptr<ferry_function, decltype(&ferry_function_release)> owner(function,
                                                                           ferry_function_release);
  ferry_type *number = nullptr;
  check(ferry_type_parse("DOUBLE", nullptr, &number, &error));
  auto bind = sized<ferry_bind_options>();
  bind.arguments = &number;
  bind.argument_count = 1;
  ferry_call *call = nullptr;
  ferry_aggregation *sums = nullptr;
  check(ferry_call_bind(function, &bind, &call, &error));
  check(ferry_aggregation_open(call, nullptr, &sums, &error));

  std::array values{40.0, 1.5, 0.5};
  ferry_column column{};
  column.width = sizeof(double);
  column.length = values.size();
  column.values = values.data();
  ferry_batch batch{column.length, &column, 1, 0};
  check(ferry_aggregation_update(sums, &batch, nullptr, &error));

  double sum = 0;
  ferry_output output{};
  output.width = sizeof sum;
  output.capacity = 1;
  output.values = &sum;
  check(ferry_aggregation_finish(sums, nullptr, 1, &output, &error));
  std::cout << sum << '\n';

  check(ferry_aggregation_close(sums, &error));
  ferry_call_release(call);
  ferry_type_release(number);
}
