// Planted faults in the use of device memory.

#include <cmath>

#include "tests/cuda_emulator/self_tests/device_buffer.h"

namespace emulator::test {
namespace {

__global__ void write_at(int* data, int64_t index) { data[index] = 1; }
__global__ void copy_from(int* data, int64_t index) { data[0] = data[index]; }
__global__ void copy_16_bytes(int* data, int64_t index) {
  *reinterpret_cast<uint4*>(data) = *reinterpret_cast<const uint4*>(data + index);
}
__global__ void copy_8_bytes(int* data, int64_t index) {
  *reinterpret_cast<uint64_t*>(data) = *reinterpret_cast<const uint64_t*>(data + index);
}
__global__ void add_one(float* data) { data[threadIdx.x] += 1; }

TEST(MemoryDeathTest, AnOutOfBoundsWriteIsReported) {
  const DeviceBuffer<int> data(100);
  EXPECT_EQ(run(write_at, 1, 1, data.data(), 0), cudaSuccess);
  EXPECT_EQ(run(write_at, 1, 1, data.data(), 99), cudaSuccess);
  EXPECT_DEATH(run(write_at, 1, 1, data.data(), 100), "out-of-bounds write after .* of 400 bytes");
  EXPECT_DEATH(run(write_at, 1, 1, data.data(), -1), "out-of-bounds write before");
  EXPECT_DEATH(run(write_at, 1, 1, data.data(), 500), "out-of-bounds access at byte 2000 .*thread");
  EXPECT_DEATH(run(write_at, 1, 1, data.data(), -1000), "out-of-bounds access at byte -4000");
  EXPECT_DEATH(run(write_at, 1, 1, nullptr, 0), "far from any allocation");
  EXPECT_DEATH(
      {
        run(write_at, 1, 1, data.data(), -200);
        cudaFree(data.data());
      },
      "out-of-bounds write before");
}

TEST(MemoryDeathTest, AnOutOfBoundsReadOrTransferIsReported) {
  const DeviceBuffer<int> data(64);
  EXPECT_DEATH(run(copy_from, 1, 1, data.data(), 64), "out-of-bounds access at byte 256");
  EXPECT_DEATH(cudaMemsetAsync(data.data() + 1, 0, 256), "out-of-bounds transfer");
}

TEST(MemoryDeathTest, AHostAccessIsReported) {
  const DeviceBuffer<int> data(4);
  volatile int* address = data.data();
  EXPECT_DEATH(*address = 1, "host code touched device memory");
  EXPECT_EQ(run(write_at, 1, 1, data.data(), 0), cudaSuccess);
  EXPECT_EQ(data.values()[0], 1);
  EXPECT_DEATH(std::exit(*address), "host code touched device memory");
}

TEST(MemoryDeathTest, AnAccessFromAnotherDeviceIsReported) {
  const DeviceBuffer<int> data(4);
  EXPECT_DEATH(
      {
        cudaSetDevice(1);
        run(write_at, 1, 1, data.data(), 0);
      },
      "memory of device 0 from another device");
}

TEST(MemoryDeathTest, AUseAfterFreeIsReported) {
  int* stale = DeviceBuffer<int>(4).data();
  const DeviceBuffer<int> successor(4);
  EXPECT_DEATH(run(write_at, 1, 1, stale, 0), "use after free");
  EXPECT_DEATH(cudaMemsetAsync(stale, 0, 4), "use after free");
  EXPECT_DEATH(cudaFree(stale), "not a live allocation");
}

TEST(MemoryDeathTest, AMisalignedAccessIsReported) {
  const DeviceBuffer<int> data(16);
  EXPECT_EQ(run(copy_16_bytes, 1, 1, data.data(), 4), cudaSuccess);
  EXPECT_DEATH(run(copy_8_bytes, 1, 1, data.data(), 3), "misaligned access");
#ifndef __clang__  // Which does not check the copy of a whole struct.
  EXPECT_DEATH(run(copy_16_bytes, 1, 1, data.data(), 6), "misaligned access");
#endif
}

TEST(Memory, AReadOfUninitialisedMemoryGivesNaNEvenWhenItIsReused) {
  for (int i = 0; i < 100; ++i) {
    const DeviceBuffer<float> data(33);
    EXPECT_EQ(run(add_one, 1, 33, data.data()), cudaSuccess);
    for (const float value : data.values()) ASSERT_TRUE(std::isnan(value));
    cudaMemsetAsync(data.data(), 0, 33 * sizeof(float));
  }
  EXPECT_TRUE(std::isnan(DeviceBuffer<double>(1).values()[0]));
}

TEST(Memory, RunsOutAtTheLimit) {
  const size_t former = set_memory_limit(bytes_in_use() + 1000);
  void* address = nullptr;
  {
    const DeviceBuffer<char> held(600);
    EXPECT_EQ(cudaMallocAsync(&address, 401, nullptr), cudaErrorMemoryAllocation);
    EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  }
  EXPECT_EQ(cudaMallocAsync(&address, 1000, nullptr), cudaSuccess);
  EXPECT_EQ(cudaFreeAsync(address, nullptr), cudaSuccess);
  set_memory_limit(former);
}

TEST(Memory, ACopyMustNameItsDirectionRightly) {
  const DeviceBuffer<int> data(1);
  int host = 0;
  EXPECT_EQ(cudaMemcpy(data.data(), &host, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
}

}  // namespace
}  // namespace emulator::test
