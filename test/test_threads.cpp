// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"

#include <thread>

namespace opencv_test {
namespace {

//! All that a call answers, to compare bit for bit.
using Answer = tuple<Labels, std::vector<float>, double, double>;

Answer answerTo(const Scene& scene, Entry entry, const Ptr<CorrespondenceViewFilter>& filter)
{
    const Outcome outcome = runFilter(scene, entry, filter);
    return Answer(outcome.labels, residualsOf(*outcome.views, scene), outcome.views->getThreshold(),
                  outcome.views->getSignificance());
}

TEST(Svmcv_Results, give_the_same_bits_with_any_seed_and_number_of_workers)
{
    const int workers = getNumThreads();
    // The larger scene is enough to be split among the workers.
    for (const Scene& scene : {standardScene(0, 300, 0.6), standardScene(1, 70000, 0.6)})
        for (int method : ALL_METHODS)
            for (Entry entry : {BY_POINTS, BY_MATCHES})
            {
                const auto filter = CorrespondenceViewFilter::create(method);
                setNumThreads(1);
                const Answer first = answerTo(scene, entry, filter);
                EXPECT_GT(countKept(get<0>(first)), 0) << "method " << method;
                setNumThreads(3);
                setRNGSeed(scene.count() + method);
                const uint64 state = theRNG().state;
                EXPECT_TRUE(first == answerTo(scene, entry, filter))
                    << nameOf(entry) << ", method " << method << ", " << scene.name;
                EXPECT_EQ(state, theRNG().state);
            }
    setNumThreads(workers);
}

TEST(Svmcv_Results, leave_the_inputs_untouched)
{
    const Scene original = standardScene(0, 300, 0.6), scene = standardScene(0, 300, 0.6);
    checkEveryMethod(scene, [&](const Outcome&) {
        EXPECT_TRUE(original.points1 == scene.points1 && original.points2 == scene.points2);
        for (int i = 0; i < scene.count(); ++i)
        {
            ASSERT_EQ(original.keypoints1[i].hash(), scene.keypoints1[i].hash());
            ASSERT_EQ(original.keypoints2[i].hash(), scene.keypoints2[i].hash());
        }
    });
}

TEST(Svmcv_Threads, eight_sharing_one_filter_get_the_serial_results)
{
    const int count = 8, rounds = 4;
    std::vector<Scene> scenes(count);
    for (int i = 0; i < count; ++i)
        scenes[i] = i % 2 ? standardScene(i, 100 * i, 0.6) : moversScene(i, 4, 40, 0.3);
    for (int method : ALL_METHODS)
    {
        const auto filter = CorrespondenceViewFilter::create(method);
        const auto work = [&](int worker, std::vector<Answer>& answers) {
            for (int round = 0; round < rounds; ++round)
                answers.push_back(
                    answerTo(scenes[(worker + round) % count], ALL_ENTRIES[round], filter));
        };
        std::vector<std::vector<Answer>> serial(count), parallel(count);
        std::vector<std::thread> threads(count);
        for (int i = 0; i < count; ++i)
            threads[i] = std::thread(work, i, std::ref(parallel[i]));
        for (int i = 0; i < count; ++i)
            threads[i].join();
        for (int i = 0; i < count; ++i)
            work(i, serial[i]);
        EXPECT_TRUE(serial == parallel) << "method " << method;
    }
}

} // namespace
} // namespace opencv_test
