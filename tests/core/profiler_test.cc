#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <set>
#include <thread>

#include "oploom/oploom.h"
#include "tests/support/support.h"

namespace oploom {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;
using Shapes = std::vector<std::vector<int64_t>>;

template <class Body>
Profile profile_of(const Body& body) {
  Profiler profiler;
  body();
  return profiler.stop();
}

template <class Records>
Names names_of(const Records& records) {
  Names names;
  for (const auto& record : records) names.push_back(record.name);
  return names;
}

/// Whether `body` returns true in a forked child.
template <class Body>
bool holds_in_child(const Body& body) {
  const pid_t child = fork();
  if (child == 0) _exit(body() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST(Profiler, RecordsEachFormWithItsShapesAndBytes) {
  Tensor x = ones({2, 3});
  const Tensor row = ones({3});
  const Profile profile = profile_of([&] {
    add(x, row);
    add_out(x, x, row);
    x.add_(1);
    x.transpose(0, 1);
    cat({x, x, x});
  });
  const std::vector<ProfileEvent>& events = profile.events;
  ASSERT_EQ(names_of(events),
            (Names{"add.Tensor", "add_out.Tensor", "add_.Scalar", "transpose.int", "cat"}));
  EXPECT_EQ(events[0].input_shapes, (Shapes{{2, 3}, {3}}));
  EXPECT_EQ(events[4].input_shapes, (Shapes{{2, 3}, {2, 3}, {2, 3}}));
  EXPECT_EQ(events[0].total_bytes, 24);
  EXPECT_EQ(events[1].total_bytes, 0);
  EXPECT_EQ(events[3].total_bytes, 0);
  EXPECT_EQ(events[0].thread, gettid());
}

TEST(Profiler, SelfLeavesOutWhatIsNested) {
  const Profile profile = profile_of([] {
    const RecordFunction outer("outer");
    ones({10});
    const RecordFunction inner("inner");
    zeros({100});
  });
  ASSERT_EQ(names_of(profile.events), (Names{"outer", "ones", "inner", "zeros"}));
  const ProfileEvent* event = profile.events.data();
  EXPECT_TRUE(event[0].is_label && !event[1].is_label);
  EXPECT_EQ((std::vector{event[0].depth, event[1].depth, event[2].depth, event[3].depth}),
            (std::vector{0, 1, 1, 2}));
  EXPECT_EQ(event[0].self_ns, event[0].total_ns - event[1].total_ns - event[2].total_ns);
  EXPECT_EQ(event[2].self_ns, event[2].total_ns - event[3].total_ns);
  EXPECT_EQ(event[0].total_bytes, 440);
  EXPECT_EQ(event[0].self_bytes, 0);
  EXPECT_EQ(event[3].self_bytes, 400);
}

TEST(Profiler, SeesTheOpsInsideAComposite) {
  const Tensor x = ones({4, 5});
  const Profile profile = profile_of([&] { argsort(x, 1); });
  ASSERT_EQ(names_of(profile.events), (Names{"argsort", "sort_out"}));
  int64_t self_ns = 0;
  for (const ProfileEvent& event : profile.events) self_ns += event.self_ns;
  EXPECT_EQ(self_ns, profile.events[0].total_ns);
}

TEST(Profiler, RecordsARefusedCallAndGoesOn) {
  const Profile profile = profile_of([] {
    EXPECT_THROW(ones({-1}), ValueError);
    zeros({1});
  });
  ASSERT_EQ(names_of(profile.events), (Names{"ones", "zeros"}));
  EXPECT_EQ(profile.events[1].depth, 0);
}

TEST(Profiler, KeepsThreadsApart) {
  const Profile profile = profile_of([] {
    const RecordFunction waiting("waiting");
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([] {
        for (int i = 0; i < 100; ++i) ones({2});
      });
    }
  });
  ASSERT_EQ(profile.events.size(), 401U);
  std::set<int64_t> threads;
  for (const ProfileEvent& event : profile.events) {
    threads.insert(event.thread);
    EXPECT_EQ(event.depth, 0);
    EXPECT_EQ(event.total_bytes, event.is_label ? 0 : 8);
  }
  EXPECT_EQ(threads.size(), 5U);
}

TEST(Profiler, LabelsMayEndOutOfOrderAndOnAnotherThread) {
  const Profile profile = profile_of([] {
    std::optional<RecordFunction> first("first");
    std::optional<RecordFunction> second("second");
    first.reset();
    std::jthread([&] { second.reset(); }).join();
  });
  ASSERT_EQ(names_of(profile.events), (Names{"first", "second"}));
  EXPECT_EQ(profile.events[1].thread, gettid());
  EXPECT_EQ(profile.events[1].depth, 0);
}

TEST(Profiler, RecordsOnlyWhatBeginsAndEndsWhileItRuns) {
  std::optional<RecordFunction> before("before");
  std::optional<RecordFunction> across;
  EXPECT_TRUE(profile_of([&] {
                before.reset();
                across.emplace("across");
              }).events.empty());
  ones({1});
  EXPECT_TRUE(profile_of([&] { across.reset(); }).events.empty());
}

TEST(Profiler, OnlyOneRecordsAtATime) {
  {
    const Profiler abandoned;
    EXPECT_REFUSED(Profiler(), Error, "already recording");
  }
  Profiler first;
  first.stop();
  Profiler second;
  ones({1});
  EXPECT_TRUE(first.stop().events.empty());
  zeros({1});
  EXPECT_EQ(names_of(second.stop().events), (Names{"ones", "zeros"}));
}

TEST(Profiler, AForkedChildStopsRecordingAndMayStartItsOwn) {
  Profiler profiler;
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const RecordFunction label("busy");
      std::this_thread::yield();
    }
  });
  for (int i = 0; i < 10; ++i) {
    EXPECT_TRUE(holds_in_child([] {
      alarm(30);  // A lock that the child inherited would hang it.
      const Profile own = profile_of([] { zeros({1}); });
      return names_of(own.events) == Names{"zeros"} && own.events[0].thread == getpid();
    }));
  }
  ones({1});
  EXPECT_EQ(names_of(profiler.stop().summary({.sort_by = SortBy::Name})).back(), "ones");
}

Profile known_profile() {
  const auto event = [](const char* name, Shapes shapes, int64_t self, int64_t total,
                        int64_t bytes) {
    ProfileEvent made;
    made.name = name;
    made.input_shapes = std::move(shapes);
    made.self_ns = self;
    made.total_ns = total;
    made.self_bytes = made.total_bytes = bytes;
    return made;
  };
  return {{event("b", {{2}}, 1000, 1000, 0), event("b", {{2}}, 1000, 1000, 0),
           event("b", {{3}, {}}, 500, 500, 8), event("c\n", {}, 6000, 6000, 16),
           event("a", {}, 1500, 2'000'000, 3072), event("d", {}, 0, 0, 4096)}};
}

TEST(ProfileSummary, SortsGroupsAndLimits) {
  const Profile profile = known_profile();
  const auto order = [&](SortBy key) { return names_of(profile.summary({.sort_by = key})); };
  EXPECT_EQ(order(SortBy::SelfTime), (Names{"c\n", "b", "a", "d"}));
  EXPECT_EQ(order(SortBy::TotalTime), (Names{"a", "c\n", "b", "d"}));
  EXPECT_EQ(order(SortBy::Calls), (Names{"b", "a", "c\n", "d"}));
  EXPECT_EQ(order(SortBy::Bytes), (Names{"d", "a", "c\n", "b"}));
  EXPECT_EQ(order(SortBy::Name), (Names{"a", "b", "c\n", "d"}));

  const auto rows = profile.summary({SortBy::Calls, 1, /*group_by_input_shape=*/true});
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0].input_shapes, (Shapes{{2}}));
  EXPECT_EQ(rows[0].calls, 2);
  EXPECT_EQ(rows[0].total_ns, 2000);
}

TEST(ProfileSummary, PrintsATable) {
  EXPECT_EQ(known_profile().table({.row_limit = 4, .group_by_input_shape = true}),
            "Name  Calls      Self  Self %     Total  Per call  Allocated  Input shapes\n"
            "c         1  6.000 us   60.0%  6.000 us  6.000 us       16 B\n"
            "b         2  2.000 us   20.0%  2.000 us  1.000 us        0 B  [2]\n"
            "a         1  1.500 us   15.0%  2.000 ms  2.000 ms   3.00 KiB\n"
            "b         1  0.500 us    5.0%  0.500 us  0.500 us        8 B  [3], []\n"
            "Self time of all 6 events: 10.000 us\n");
}

class ChromeTrace : public testing::Test {
 protected:
  ChromeTrace() { fs::create_directory(folder_); }
  ~ChromeTrace() override { fs::remove_all(folder_); }

  std::string written() const {
    std::ifstream file(path_);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  int64_t file_count() const { return std::distance(fs::directory_iterator(folder_), {}); }

  const fs::path folder_ = testing::TempDir() + "oploom_trace_" + std::to_string(getpid());
  const fs::path path_ = folder_ / "trace.json";
};

TEST_F(ChromeTrace, EscapesLabelsAndReplacesInvalidUtf8) {
  profile_of([] {
    const RecordFunction label("\"a\\\n\x01 \xc3\xa9 \xff");
  }).export_chrome_trace(path_);
  EXPECT_NE(written().find(R"("name":"\"a\\\n\u0001 )"
                           "\xc3\xa9 \xef\xbf\xbd\""),
            std::string::npos)
      << written();
  EXPECT_EQ(file_count(), 1);
}

TEST_F(ChromeTrace, AFailedWriteLeavesTheOldFile) {
  std::ofstream(path_) << "old";
  EXPECT_TRUE(holds_in_child([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{100, 100};
    setrlimit(RLIMIT_FSIZE, &limit);
    return static_cast<bool>(test::refuses("Error", {"cannot write", "File too large"},
                                           [&] { known_profile().export_chrome_trace(path_); }));
  }));
  EXPECT_EQ(written(), "old");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(ChromeTrace, WritesThroughALinkAndRefusesBadPaths) {
  const Profile profile = known_profile();
  std::ofstream(path_) << "old";
  fs::create_symlink(path_, folder_ / "link");
  profile.export_chrome_trace(folder_ / "link");
  EXPECT_TRUE(fs::is_symlink(folder_ / "link"));
  EXPECT_NE(written(), "old");
  EXPECT_REFUSED(profile.export_chrome_trace(folder_), ValueError, "not a regular file");
  EXPECT_REFUSED(profile.export_chrome_trace(""), ValueError, "empty");
  EXPECT_REFUSED(profile.export_chrome_trace(folder_ / "absent" / "a"), Error, "No such file");
}

}  // namespace
}  // namespace oploom
