// CUDA graphs. The scratch memory that kernels take during a capture belongs to the graph.

#include "kernels/cuda/device/captured_work.h"

#include "kernels/cuda/device/allocator.h"
#include "kernels/cuda/device/streams.h"

namespace oploom::cuda {
namespace {

/// While it lives, the thread's work goes to a stream of its own, since the default stream cannot
/// be captured, and other threads may be using any other.
class Capture {
 public:
  Capture() {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    divert_work(stream_);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    divert_work(nullptr);
    if (is_open_) cudaStreamEndCapture(stream_, &graph_);
    if (graph_ != nullptr) cudaGraphDestroy(graph_);
    cudaStreamDestroy(stream_);
    static_cast<void>(cudaGetLastError());
  }

  cudaGraph_t of(const std::function<void()>& queue) {
    // Relaxed, since ordering a tensor's uses queries the events of other streams.
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed));
    is_open_ = true;
    queue();
    is_open_ = false;
    check(cudaStreamEndCapture(stream_, &graph_));
    return graph_;
  }

 private:
  cudaStream_t stream_ = nullptr;
  cudaGraph_t graph_ = nullptr;
  bool is_open_ = false;
};

class ExecutableGraph final : public CapturedWork {
 public:
  ExecutableGraph(cudaGraph_t graph, Device device) : device_(device) {
    check(cudaGraphInstantiateWithFlags(&executable_, graph, 0));
  }
  ExecutableGraph(const ExecutableGraph&) = delete;
  ExecutableGraph& operator=(const ExecutableGraph&) = delete;

  // CUDA frees a graph that is still running when it has finished.
  ~ExecutableGraph() override {
    try {
      const DeviceScope scope(device_);
      check(cudaGraphExecDestroy(executable_));
    } catch (const std::exception&) {
      // The runtime has shut down or the context is lost, and the graph has gone with it.
    }
  }

  void replay(ArrayRef<Use> uses) override {
    const DeviceScope scope(device_);
    for (const Use& use : uses) {
      use_on_current_stream(*use.tensor, use.writes ? Access::Write : Access::Read);
    }
    check(cudaGraphLaunch(executable_, current_stream()));
  }

 private:
  Device device_;
  cudaGraphExec_t executable_ = nullptr;
};

}  // namespace

std::unique_ptr<CapturedWork> capture(Device device, const std::function<void()>& queue) {
  const DeviceScope scope(device);
  return std::make_unique<ExecutableGraph>(Capture().of(queue), device);
}

}  // namespace oploom::cuda
