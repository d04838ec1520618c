#include "oploom/runtime/module.h"

#include <new>

#include "core/cuda_backend.h"
#include "core/recorder.h"
#include "runtime/run/interface_checks.h"
#include "runtime/run/shared_module.h"
#include "runtime/run/stopwatch.h"

namespace oploom::runtime {
namespace {

/// A tape cannot follow a run, so no gradient may depend on one.
void hide_from(Recorder& recorder, TensorList inputs, TensorList state, TensorList outputs) {
  for (const TensorList tensors : {inputs, state, outputs}) {
    if (std::ranges::none_of(tensors, [&](const Tensor& each) { return recorder.traces(each); }))
      continue;
    fail<NotImplementedError>(
        "no gradient flows through a module; detach its inputs, or use runtime.with_gradients");
  }
  for (const TensorList written : {state, outputs}) {
    for (const Tensor& tensor : written) recorder.before_write(tensor);
  }
}

}  // namespace

cuda::Stream current_stream_on(Device device) {
  return device.is_cpu() ? nullptr : cuda::get_stream(device);
}

Module::Shared::Shared(Graph graph, Options options) : graph_(std::move(graph)), options_(options) {
  const Stopwatch stopwatch;
  const RecorderScope unrecorded(nullptr);
  if (options.cached_plans < 1) {
    fail<ValueError>("expected cached_plans to be 1 or more, but got {}", options.cached_plans);
  }
  Program program = compile_whole(graph_);
  program.options = options;
  on_cpu_ = specialise(std::move(program), kCPU);
  // At once, so that the first run does not pay for it, unless the module may be meant for a GPU.
  if (!has_cuda_backend()) pack_weights();
  cache_hook_.emplace([this] { delete_idle_executors(); });
  setup_ms_ = stopwatch.ms();
}

Module::Shared::~Shared() {
  cache_hook_.reset();
  delete_idle_executors();
}

void Module::Shared::delete_idle_executors() noexcept {
  for (std::atomic<Executor*>& slot : idle_) delete slot.exchange(nullptr);
}

void Module::Shared::pack_weights() {
  if (is_packed_.load(std::memory_order_acquire)) return;
  const std::lock_guard lock(mutex_);
  if (!is_packed_ && options_.pack_weights) packed_.pack(*on_cpu_, graph_.constants);
  is_packed_.store(true, std::memory_order_release);
}

Graph Module::Shared::copy_of_graph() {
  const std::lock_guard lock(mutex_);
  if (whole_graph_) return *whole_graph_;
  Graph graph = graph_;
  packed_.restore(graph.constants);
  return graph;
}

const Graph& Module::Shared::lasting_graph() {
  const std::lock_guard lock(mutex_);
  if (!whole_graph_ && is_packed_ && !packed_.has_replaced_any()) return graph_;
  if (!whole_graph_) whole_graph_ = copy_of_graph();
  return *whole_graph_;
}

/// The program borrows text from `graph_`, so only the constants come from a copy.
Program Module::Shared::compiled() const {
  std::vector<Problem> none;
  Program program = compile(graph_, none);
  program.options = options_;
  std::vector<Constant> constants = graph_.constants;
  packed_.restore(constants);
  for (size_t i = 0; i < constants.size(); ++i) {
    program.constants[program.first_constant() + i] = Value(constants[i].value);
  }
  return program;
}

const Program& Module::Shared::program_for(Device device) {
  if (device.is_cpu()) {
    pack_weights();
    return *on_cpu_;
  }
  const std::lock_guard lock(mutex_);
  for (const auto& program : on_devices_) {
    if (program->device == device) return *program;
  }
  return *on_devices_.emplace_back(specialise(compiled(), device));
}

std::unique_ptr<Executor> Module::Shared::take_executor(Device device) {
  cuda::Stream stream = current_stream_on(device);
  for (std::atomic<Executor*>& slot : idle_) {
    if (slot.load(std::memory_order_relaxed) == nullptr) continue;
    std::unique_ptr<Executor> executor(slot.exchange(nullptr, std::memory_order_acquire));
    if (executor == nullptr) continue;
    if (executor->serves(device, stream)) return executor;
    put_back(std::move(executor));
  }
  return std::make_unique<Executor>(program_for(device), stream);
}

void Module::Shared::put_back(std::unique_ptr<Executor> executor) noexcept {
  for (std::atomic<Executor*>& slot : idle_) {
    Executor* vacant = nullptr;
    if (slot.compare_exchange_strong(vacant, executor.get(), std::memory_order_release)) {
      std::ignore = executor.release();
      return;
    }
  }
}

Module::Module(Graph graph, Options options) try
    : shared_(std::make_shared<Shared>(std::move(graph), options)) {
} catch (const std::bad_alloc&) {
  throw OutOfMemoryError("out of host memory while preparing a graph");
}

const Graph& Module::graph() const { return shared_->lasting_graph(); }
Graph Module::to_graph() const { return shared_->copy_of_graph(); }
const std::vector<Input>& Module::inputs() const { return shared_->outline().inputs; }
const std::vector<Output>& Module::outputs() const { return shared_->outline().outputs; }
std::string Module::describe() const { return describe_interface(shared_->outline()); }

const Options& Module::options() const { return shared_->options(); }

std::vector<Tensor> Module::run(TensorList inputs) const {
  std::vector<Tensor> outputs;
  run(inputs, outputs);
  return outputs;
}

void Module::run(TensorList inputs, std::vector<Tensor>& outputs) const {
  if (!shared_->outline().state.empty()) {
    fail<TypeError>("the module has state, so run a session of it: module.session()");
  }
  shared_->run(inputs, {}, outputs);
}

void Module::Shared::run(TensorList inputs, TensorList state, std::vector<Tensor>& outputs) {
  const Device device = state.empty() ? device_of_inputs(graph_, inputs) : state[0].device();
  const size_t count = graph_.outputs.size();
  const bool supplied = !outputs.empty();
  if (supplied && outputs.size() != count) {
    fail<TypeError>("expected {} output tensors, but got {}", count, outputs.size());
  }
  Recorder* recorder = current_recorder();
  if (recorder != nullptr) hide_from(*recorder, inputs, state, outputs);
  const RecorderScope unrecorded(nullptr);
  std::unique_ptr<Executor> executor;
  const auto abandon = [&] {
    if (!supplied) outputs.clear();
    if (executor != nullptr) put_back(std::move(executor));
  };
  try {
    outputs.resize(count);
    executor = take_executor(device);
    executor->run(inputs, state, outputs);
    put_back(std::move(executor));
  } catch (const std::bad_alloc&) {
    abandon();
    throw OutOfMemoryError("out of host memory while running a graph");
  } catch (...) {
    abandon();
    throw;
  }
}

}  // namespace oploom::runtime
