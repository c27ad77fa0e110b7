// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"
#include "search_peers.hpp"

#include "../../test/support/features.hpp"
#include "../../test/support/generated.hpp"

#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
#include <malloc.h>
#endif

namespace svmcv_test {
namespace {

using svmcv::FeatureIndex;

//! A peer's time is proportional to its queries, so beyond these it is measured on so many.
const int MAX_PEER_QUERIES = 2048;

//! The share of the features that have a partner, as in a pair of a photo collection.
const double RIGHT_SHARE = 0.2;

Features generate(const std::string& kind, int count, double rightShare)
{
    const Scene scene = standardScene(0, count, rightShare);
    return kind == "sift" ? describedLikeSift(scene, 0)
                          : described(scene, kind == "bits" ? CV_8U : CV_32F, 0);
}

Cells race(const Bench& bench, const std::string& kind, int count, double rightShare)
{
    const Features features = generate(kind, count, rightShare);
    const Ptr<FeatureIndex> first =
        FeatureIndex::create(features.keypoints1, features.descriptors1);
    const Ptr<FeatureIndex> second =
        FeatureIndex::create(features.keypoints2, features.descriptors2);
    const Ptr<svmcv::CorrespondenceViewFilter> filter = svmcv::CorrespondenceViewFilter::create();
    const Mat queries = features.descriptors1.rowRange(0, std::min(count, MAX_PEER_QUERIES));

    std::vector<DMatch> matches;
    std::vector<std::function<void()>> calls = {[&] { features.match(*filter, matches); },
                                                [&] { filter->match(first, second, matches); }};
    Names names;
    for (const SearchPeer& peer : searchPeers())
        // BFMatcher is the slowest by far, and runs only where the build has no other.
        if (peer.exact && (peer.name != "bfmatcher" || names.empty()))
        {
            names.push_back(peer.name);
            calls.emplace_back([&, peer] { peer.search(queries, features.descriptors2); });
        }
    const std::vector<double> times = bench.bestTimes(calls);
    const auto fastest = std::min_element(times.begin() + 2, times.end());
    const double peerMs = *fastest * count / queries.rows;
    const auto right = std::count_if(matches.begin(), matches.end(), [](const DMatch& match) {
        return match.queryIdx == match.trainIdx;
    });
    return {kind,
            std::to_string(count),
            std::to_string(cvRound(rightShare * count)),
            std::to_string(right),
            std::to_string(matches.size() - right),
            figure(times[0]),
            figure(times[1]),
            names[fastest - times.begin() - 2],
            figure(peerMs),
            format("%.2f", times[0] / peerMs),
            format("%.2f", times[1] / peerMs)};
}

void runSizes(Bench& bench)
{
    Table table{"matching-sizes",
                "match() on generated features, one thread; " + describeSearchKernels(),
                {{"descriptors", "features", "partners", "found", "wrong", "ms", "from indexes",
                  "fastest peer", "its ms", "share of its time", "from indexes"}}};
    for (const char* kind : {"sift", "bits", "floats"})
    {
        for (const int count : {500, 1000, 4000, 20000, 100000})
            table.rows.push_back(race(bench, kind, count, RIGHT_SHARE));
        table.rows.push_back(race(bench, kind, 4000, 0));
    }
    bench.report(table);
}

void reportThreads(const Bench& bench)
{
    Table table{"matching-threads",
                "match() on 8,000 generated features, by the wall clock",
                {{"descriptors", "ms on 1 thread", "on 2", "times faster"}}};
    const int threads = getNumThreads();
    const Ptr<svmcv::CorrespondenceViewFilter> filter = svmcv::CorrespondenceViewFilter::create();
    for (const char* kind : {"sift", "bits", "floats"})
    {
        const Features features = generate(kind, 8000, RIGHT_SHARE);
        std::vector<DMatch> matches;
        std::vector<double> times;
        for (const int count : {1, 2})
        {
            setNumThreads(count);
            times.push_back(
                bench.bestTimes({[&] { features.match(*filter, matches); }}, WALL_TIME)[0]);
        }
        table.rows.push_back(
            {kind, figure(times[0]), figure(times[1]), format("%.2f", times[0] / times[1])});
    }
    setNumThreads(threads);
    bench.report(table);
}

void reportIndexes(const Bench& bench)
{
    Table table{"matching-index",
                "FeatureIndex of 4,000 generated features",
                {{"descriptors", "ms to create", "bytes a feature"}}};
    const int count = 4000;
    for (const char* kind : {"sift", "bits", "floats"})
    {
        const Features features = generate(kind, count, RIGHT_SHARE);
        const auto create = [&] {
            return FeatureIndex::create(features.keypoints1, features.descriptors1);
        };
        table.rows.push_back({kind, figure(bench.bestTimes({create})[0]), ""});
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
        const auto heapBytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
        const size_t before = heapBytes();
        const Ptr<FeatureIndex> index = create();
        table.rows.back().back() = figure(static_cast<double>(heapBytes() - before) / count);
#endif
    }
    bench.report(table);
}

void runResources(Bench& bench)
{
    reportThreads(bench);
    reportIndexes(bench);
}

const bool registered =
    addSection("match-sizes", "match() beside the fastest search, from 500 to 100,000 features",
               runSizes) &&
    addSection("match-resources", "match() on two threads, and the size of an index", runResources);

} // namespace
} // namespace svmcv_test
