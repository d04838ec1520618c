// A graph is the list of the work that was queued during its capture.

#include "tests/cuda_emulator/capture.h"

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "tests/cuda_emulator/device_memory.h"
#include "tests/cuda_emulator/fault.h"
#include "tests/cuda_emulator/poison.h"
#include "tests/cuda_emulator/runtime_state.h"

namespace emulator {
namespace {

struct Recording {
  explicit Recording(int where) : device(where) {}
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() {
    for (void* address : freed) release(address);
  }

  int device;
  bool is_spoiled = false;
  std::vector<std::function<void()>> nodes;
  std::set<void*> live;
  std::vector<void*> freed;
};

auto& captures = *new std::map<cudaStream_t, std::shared_ptr<Recording>>;

Recording* recording_of(cudaStream_t stream) {
  const auto found = captures.find(stream);
  return found != captures.end() ? found->second.get() : nullptr;
}

}  // namespace

bool run_unless_captured(cudaStream_t stream, const std::function<void()>& work) {
  Recording* recording = recording_of(stream);
  recording != nullptr ? recording->nodes.push_back(work) : work();
  return recording == nullptr;
}

bool spoil_capture(cudaStream_t stream) {
  Recording* recording = recording_of(stream);
  if (recording != nullptr) recording->is_spoiled = true;
  return recording != nullptr;
}

bool spoil_captures() {
  bool any = false;
  for (const auto& [stream, recording] : captures) {
    if (recording->device == current_device()) any = spoil_capture(stream);
  }
  return any;
}

void note_allocation(cudaStream_t stream, void* address, size_t bytes) {
  Recording* recording = recording_of(stream);
  if (recording == nullptr) return;
  recording->live.insert(address);
  // Nothing is left from the launch before.
  recording->nodes.emplace_back([address, bytes, device = recording->device] {
    const DeviceAccess access(device, {address});
    Filler<kPoison>::fill(static_cast<std::byte*>(address), bytes);
  });
}

bool defer_release(cudaStream_t stream, void* address) {
  Recording* recording = recording_of(stream);
  if (recording == nullptr) return false;
  if (recording->live.erase(address) == 0) fault("a capture frees what it did not allocate");
  recording->freed.push_back(address);
  return true;
}

}  // namespace emulator

using namespace emulator;

struct CUgraph_st {
  std::shared_ptr<Recording> recording;
};

struct CUgraphExec_st {
  std::shared_ptr<Recording> recording;
};

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  const Lock lock;
  if (stream == nullptr || stream == cudaStreamLegacy || captures.contains(stream)) {
    return refuse(cudaErrorStreamCaptureUnsupported);
  }
  captures[stream] = std::make_shared<Recording>(device_of(stream));
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const Lock lock;
  *graph = nullptr;
  const auto ended = captures.extract(stream);
  if (ended.empty()) fault("the end of a capture that never began");
  if (!ended.mapped()->live.empty()) fault("an allocation outlives its capture");
  if (ended.mapped()->is_spoiled) return refuse(cudaErrorStreamCaptureInvalidated);
  *graph = new CUgraph_st{ended.mapped()};
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long) {
  const Lock lock;
  *executable = new CUgraphExec_st{graph->recording};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  const Lock lock;
  const Recording& recording = *executable->recording;
  if (device_of(stream) != recording.device) return refuse(cudaErrorInvalidResourceHandle);
  ++activity().graph_launches;
  note_work(stream);
  for (const auto& node : recording.nodes) node();
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  const Lock lock;
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  const Lock lock;
  delete executable;
  return cudaSuccess;
}
