// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/generated.hpp"

#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
#define SVMCV_HAVE_MALLINFO2
#include <malloc.h>
#endif

// Time, memory and threads by the size of the input, for the filter and for match().

namespace svmcv_test {
namespace {

using svmcv::FeatureIndex;

//! A peer's time is proportional to its queries, so beyond these it is measured on so many.
const int MAX_PEER_QUERIES = 2048;

//! The share of the features that have a partner, as in a pair of a photo collection.
const double PARTNER_SHARE = 0.2;

const Names DESCRIPTOR_KINDS = {"sift", "bits", "floats"};

//! NaN without glibc, as is the next.
double heapBytes()
{
#ifdef SVMCV_HAVE_MALLINFO2
    return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
#else
    return NAN;
#endif
}

//! Returns the peak of the resident memory since the last call.
double takePeakBytes()
{
    double kilobytes = NAN;
#ifdef SVMCV_HAVE_MALLINFO2
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;)
        if (word == "VmHWM:")
            status >> kilobytes;
    const int resetPeak = 5;
    malloc_trim(0); // Freed memory that stayed resident would be reused unseen.
    std::ofstream("/proc/self/clear_refs") << resetPeak;
#endif
    return 1024 * kilobytes;
}

//! How far the filter raises the resident memory, with its results, and its gain from a thread.
Row memoryAndThreads(const Bench& bench, const Case& input, bool fillsPages)
{
    const Call call = prepareMethod("sheets-points", input);
    takePeakBytes();
    const double before = takePeakBytes();
    Result serial = call(), parallel;
    const double bytes = (takePeakBytes() - before) / input.count();
    const double one = bench.bestTimes({[&] { serial = call(); }}, 1)[0];
    const double two = bench.bestTimes({[&] { parallel = call(); }}, 2)[0];
    const bool same = labelsOf(*serial.views) == labelsOf(*parallel.views);
    return {fillsPages ? bytes : NAN, figure(one / two, 2) + (same ? "" : ", with another result")};
}

void measureSizes(const Bench& bench)
{
    Table table("sizes", "Generated scenes with half the matches wrong",
                {"matches", "F1", "ms", "ns per match", "bytes per match",
                 "speed-up on two threads", "ransac-h, ms", "magsac-h, ms"});
    for (int count : {50, 400, 4000, 20000, 100000, 1000000})
    {
        // Fewer matches fill too few pages to measure their memory.
        const bool large = count >= 100000;
        const int seeds = large ? 1 : 10;
        const Row resources = memoryAndThreads(bench, standardScene(seeds - 1, count, 0.5), large);
        for (int seed = 0; seed < seeds; ++seed)
        {
            const Scene scene = standardScene(seed, count, 0.5);
            const std::vector<Result> results = bench.run(
                large ? Names{"sheets-points"} : Names{"sheets-points", "ransac-h", "magsac-h"},
                scene);
            Row row = joined({count, percent(scoreOf(scene, results[0].labels).f1()),
                              average(results[0].ms), ratio(1e6 * results[0].ms, count)},
                             resources);
            for (size_t i = 1; i < results.size(); ++i)
                row.push_back(average(results[i].ms));
            table.add(row);
        }
    }
    bench.report(table);
}

void timeShapes(const Bench& bench)
{
    Table table("shapes", "Time by shape of input: ms (times the ordinary one)", {"shape"});
    for (const Shape& shape : timingShapes())
        table.add({shape.name});
    for (int count : {400, 4000, 100000})
    {
        std::vector<Case> inputs;
        for (const Shape& shape : timingShapes())
            inputs.emplace_back(shape.make(count));
        for (const char* method : {"sheets-points", "global"})
        {
            std::vector<std::function<void()>> calls(inputs.size());
            for (size_t i = 0; i < inputs.size(); ++i)
                calls[i] = prepareMethod(method, inputs[i]);
            const std::vector<double> ms = bench.bestTimes(calls);
            table.rows[0].push_back(format("%s, %d", method, count));
            for (size_t i = 0; i < ms.size(); ++i)
                table.rows[i + 1].push_back(figure(ms[i]) + format(" (%.1f)", ms[i] / ms[0]));
        }
    }
    bench.report(table);
}

Case describedCase(const std::string& kind, int count, double partnerShare = PARTNER_SHARE)
{
    Case input = standardScene(0, count, partnerShare);
    input.features = kind == "sift" ? describedLikeSift(input, 0)
                                    : described(input, kind == "bits" ? CV_8U : CV_32F, 0);
    return input;
}

Row compareSearches(const Bench& bench, const std::string& kind, int count, double partnerShare)
{
    const Case input = describedCase(kind, count, partnerShare);
    const Mat queries = input.features.descriptors1.rowRange(0, std::min(count, MAX_PEER_QUERIES));
    const auto filter = svmcv::CorrespondenceViewFilter::create();
    std::vector<DMatch> matches;
    std::vector<std::function<void()>> calls = {[&] { input.features.match(*filter, matches); },
                                                prepareMethod("index-sheets", input)};
    Names peers;
    for (const SearchPeer& peer : searchPeers())
        // BFMatcher is the slowest by far, and runs only where the build has no other.
        if (peer.exact && (peer.name != "bfmatcher" || peers.empty()))
        {
            peers.push_back(peer.name);
            calls.emplace_back([&, peer] { peer.search(queries, input.features.descriptors2); });
        }
    const std::vector<double> ms = bench.bestTimes(calls);
    const auto fastest = std::min_element(ms.begin() + 2, ms.end());
    const double peerMs = *fastest * count / queries.rows;
    const auto right = std::count_if(matches.begin(), matches.end(), [](const DMatch& match) {
        return match.queryIdx == match.trainIdx;
    });
    return joined({kind, count, input.countRight(), right, matches.size() - right, ms[0], ms[1]},
                  {peers[fastest - ms.begin() - 2], peerMs, ratio(ms[0], peerMs, 2),
                   ratio(ms[1], peerMs, 2)});
}

void measureMatchSizes(const Bench& bench)
{
    Table table("matching-sizes",
                "match() on generated features, one thread; " + describeSearchKernels(),
                {"descriptors", "features", "partners", "found", "wrong", "ms", "from indexes",
                 "fastest peer", "its ms", "share of its time", "from indexes"});
    for (const std::string& kind : DESCRIPTOR_KINDS)
    {
        for (const int count : {500, 1000, 4000, 20000, 100000})
            table.add(compareSearches(bench, kind, count, PARTNER_SHARE));
        table.add(compareSearches(bench, kind, 4000, 0));
    }
    bench.report(table);
}

void measureMatchResources(const Bench& bench)
{
    Table threads("matching-threads", "match() on 8,000 generated features, by the wall clock",
                  {"descriptors", "ms on 1 thread", "on 2", "times faster"});
    Table indexes("matching-index", "FeatureIndex of 4,000 generated features",
                  {"descriptors", "ms to create", "bytes a feature"});
    for (const std::string& kind : DESCRIPTOR_KINDS)
    {
        const Case input = describedCase(kind, 8000);
        const Call match = prepareMethod("match-sheets", input);
        const double one = bench.bestTimes({match}, 1)[0], two = bench.bestTimes({match}, 2)[0];
        threads.add({kind, one, two, ratio(one, two, 2)});

        const Features features = describedCase(kind, 4000).features;
        const auto create = [&] {
            return FeatureIndex::create(features.keypoints1, features.descriptors1);
        };
        const double ms = bench.bestTimes({create})[0], before = heapBytes();
        const Ptr<FeatureIndex> index = create();
        indexes.add({kind, ms, (heapBytes() - before) / features.descriptors1.rows});
    }
    bench.report(threads);
    bench.report(indexes);
}

const bool registered =
    addSection("scaling", "Time, memory and threads by size and shape",
               {measureSizes, timeShapes}) &&
    addSection("match-sizes", "match() beside the fastest search, from 500 to 100,000 features",
               {measureMatchSizes}) &&
    addSection("match-resources", "match() on two threads, and the size of an index",
               {measureMatchResources});

} // namespace
} // namespace svmcv_test
