// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"

#include "support/job_scenes.hpp"

namespace opencv_test {
namespace {

tuple<int, double, int> settingsOf(const CorrespondenceViewFilter& filter)
{
    return make_tuple(filter.getMethod(), filter.getThreshold(), filter.getMaxSheets());
}

TEST(Svmcv_Settings, defaults_are_automatic)
{
    EXPECT_EQ(make_tuple(static_cast<int>(METHOD_SHEETS), 0., 0),
              settingsOf(*CorrespondenceViewFilter::create()));
}

TEST(Svmcv_Settings, out_of_range_ones_are_refused_and_change_nothing)
{
    const Scene scene = standardScene(0, 20, 1);
    const auto filter = CorrespondenceViewFilter::create(METHOD_GLOBAL, 2.5);
    const auto before = settingsOf(*filter);
    for (int method : {-1, 3, 4, 8, 11})
    {
        const std::vector<std::string> words = {"method", std::to_string(method), "METHOD_SHEETS"};
        expectRefusal([&]() { filter->setMethod(method); }, words);
        expectRefusal([&]() { CorrespondenceViewFilter::create(method); }, words);
        expectRefusal([&]() { findCorrespondenceViews(scene.points1, scene.points2, method); },
                      words);
    }
    for (double threshold : {-0.5, HUGE_VAL, std::nan("")})
    {
        const std::vector<std::string> words = {"threshold", cv::format("%g", threshold)};
        expectRefusal([&]() { filter->setThreshold(threshold); }, words);
        expectRefusal([&]() { CorrespondenceViewFilter::create(METHOD_SHEETS, threshold); }, words);
        expectRefusal([&]() { findCorrespondenceViews(Mat(), Mat(), METHOD_SHEETS, threshold); },
                      words);
    }
    expectRefusal([&]() { filter->setMaxSheets(-2); }, {"maxSheets", "-2"});
    EXPECT_EQ(before, settingsOf(*filter));
}

void readSettings(CorrespondenceViewFilter& filter, const std::string& text)
{
    filter.read(FileStorage(text, FileStorage::READ | FileStorage::MEMORY).root());
}

std::string writtenSettings(const CorrespondenceViewFilter& filter, const std::string& extension)
{
    FileStorage storage(extension, FileStorage::WRITE | FileStorage::MEMORY);
    filter.write(storage);
    return storage.releaseAndGetString();
}

TEST(Svmcv_Settings, survive_every_file_format)
{
    const auto filter = CorrespondenceViewFilter::create(METHOD_RIGID, 1. / 3);
    filter->setMaxSheets(2);
    for (const char* extension : {".yml", ".xml", ".json"})
    {
        const auto inMemory = CorrespondenceViewFilter::create();
        readSettings(*inMemory, writtenSettings(*filter, extension));
        EXPECT_EQ(settingsOf(*filter), settingsOf(*inMemory)) << extension;

        const std::string path = tempfile(extension);
        filter->save(path);
        const auto loaded = Algorithm::load<CorrespondenceViewFilter>(path);
        EXPECT_EQ(0, std::remove(path.c_str()));
        ASSERT_FALSE(loaded.empty()) << extension;
        EXPECT_EQ(settingsOf(*filter), settingsOf(*loaded)) << extension;
    }
}

TEST(Svmcv_Settings, a_cut_or_inconsistent_file_is_refused_and_changes_nothing)
{
    const auto filter = CorrespondenceViewFilter::create();
    const auto before = settingsOf(*filter);
    const auto saved = CorrespondenceViewFilter::create(METHOD_GLOBAL, 2.5);
    saved->setMaxSheets(7);
    const std::string text = writtenSettings(*saved, ".yml");
    const size_t value = text.rfind('7');
    for (const std::string& broken :
         {text.substr(0, text.rfind('\n', value) + 1), std::string(text).replace(value, 1, "-7"),
          std::string(text).replace(value, 1, "many")})
    {
        EXPECT_THROW(readSettings(*filter, broken), cv::Exception) << broken;
        EXPECT_EQ(before, settingsOf(*filter)) << broken;
    }
}

//! Three objects of 600, 200 and 60 matches, side by side.
Scene unequalObjects(int seed)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    const Rect2d places[] = {{0, 0, 500, 750}, {600, 0, 350, 300}, {700, 500, 150, 150}};
    const Point2d steps[] = {{480, 0}, {-550, 400}, {-600, -400}};
    const int counts[] = {600, 200, 60};
    for (int i = 0; i < 3; ++i)
        builder.addPlane(counts[i], evenIn(places[i]), translation(steps[i]), 0.7, i + 1);
    builder.addEvenClutter(400);
    return builder.finish();
}

TEST(Svmcv_MaxSheets, keeps_the_strongest_in_their_order)
{
    const auto filter = CorrespondenceViewFilter::create();
    for (int maxSheets : {0, 1, 2, 3, 100})
        for (Entry entry : {BY_POINTS, BY_MATCHES, BY_KNN_MATCHES})
        {
            SCOPED_TRACE(cv::format("%s, at most %d", nameOf(entry).c_str(), maxSheets));
            const Scene scene = unequalObjects(maxSheets);
            const int expected = maxSheets == 0 ? 3 : std::min(maxSheets, 3);
            filter->setMaxSheets(maxSheets);
            const Outcome outcome = runFilter(scene, entry, filter);
            expectConsistent(scene, outcome);
            ASSERT_EQ(expected, outcome.views->getNumSheets());
            const Mat1i counts = objectsBySheets(scene, outcome.labels);
            for (int object = 0; object < 3; ++object)
                for (int sheet = 0; sheet < expected; ++sheet)
                {
                    const auto size =
                        std::count(scene.labels.begin(), scene.labels.end(), object + 1);
                    EXPECT_NEAR(object == sheet, share(counts(object, sheet), size), 0.05);
                }
        }
}

TEST(Svmcv_Threshold, of_the_user_is_a_hard_bound)
{
    for (const Scene& scene : {standardScene(0, 400, 0.7), unequalObjects(0), nearMissScene(1)})
        for (double threshold : {0.3, 1.5, 5., 40.})
            for (int method : ALL_METHODS)
                for (Entry entry : ALL_ENTRIES)
                {
                    SCOPED_TRACE(cv::format("%s, method %d, %g px", nameOf(entry).c_str(), method,
                                            threshold));
                    const Outcome outcome = runFilter(
                        scene, entry, CorrespondenceViewFilter::create(method, threshold));
                    expectConsistent(scene, outcome);
                    EXPECT_EQ(threshold, outcome.views->getThreshold());
                    // One map for all matches may fit none so closely, but sheets always can.
                    EXPECT_FALSE((method == METHOD_SHEETS || method == METHOD_RIGID) &&
                                 outcome.views->empty());
                }
}

TEST(Svmcv_Threshold, of_the_user_keeps_what_lies_within_it)
{
    const Scene scene = planarScene(0, 2000, 0.5);
    for (double threshold : {0.5, 1., 2., 6.})
    {
        const auto filter = CorrespondenceViewFilter::create(METHOD_SHEETS, threshold);
        // The share of a 2-D Gaussian of 1 px within the threshold.
        const double expected = 1 - std::exp(-threshold * threshold / 2);
        EXPECT_NEAR(expected, scoreOf(scene, runFilter(scene, BY_POINTS, filter).kept).recall(),
                    0.1)
            << threshold << " px";
    }
}

TEST(Svmcv_Threshold, of_the_user_keeps_the_right_matches_of_a_curved_surface)
{
    // The true motion would keep all but 0.03%. The rest of the margin is for the views' error.
    const double sigmas = 4;
    for (double noise : {0.5, 1., 3.})
    {
        const Scene scene = standardScene(0, 1000, 0.5, noise);
        const auto filter = CorrespondenceViewFilter::create(METHOD_SHEETS, sigmas * noise);
        EXPECT_GE(scoreOf(scene, runFilter(scene, BY_POINTS, filter).kept).recall(), 0.9)
            << noise << " px of noise";
    }
}

TEST(Svmcv_Threshold, follows_the_noise)
{
    for (double noise : {0.2, 1., 3.})
    {
        std::vector<double> sigmas(10);
        for (int seed = 0; seed < 10; ++seed)
        {
            const Scene scene = planarScene(seed, 2000, 0.7, noise, Size(2000, 1500));
            sigmas[seed] = runFilter(scene, BY_POINTS).views->getThreshold() / noise;
        }
        // It is the largest residual that was kept, which for 1,400 Gaussian errors is about this.
        // Real errors have heavier tails, so the odd outlier within three times that may be kept.
        const double largest = std::sqrt(2 * std::log(1400.));
        EXPECT_GE(meanOf(sigmas), 0.8 * largest) << noise;
        EXPECT_LE(meanOf(sigmas), 3 * largest) << noise;
    }
}

TEST(Svmcv_Residuals, are_distances_from_the_true_motion)
{
    const Scene scene = planarScene(0, 2000, 0.7, 0.3);
    const Ptr<CorrespondenceViews> views = runFilter(scene, BY_POINTS).views;
    RNG rng = seededRng(0);
    for (double distance : {0, 3, 10})
    {
        Scene probes;
        for (int i = 0; i < 200; ++i)
        {
            probes.points1.push_back(evenPoint(rng, shrunk(frameOf(STANDARD_SIZE), 50)));
            probes.points2.push_back(scene.warp(probes.points1.back()) +
                                     randomStep(rng, distance, distance));
        }
        const std::vector<float> residuals = residualsOf(*views, probes);
        // The backward view may see a step a little shorter.
        EXPECT_NEAR(distance, meanOf({residuals.begin(), residuals.end()}), 0.3 + 0.05 * distance);
    }
}

TEST(Svmcv_Residuals, are_the_largest_float_where_there_is_no_answer)
{
    Scene scene = standardScene(0, 100, 1);
    EXPECT_EQ(std::vector<float>(100, FLT_MAX), residualsOf(*CorrespondenceViews::create(), scene));
    const Ptr<CorrespondenceViews> views = runFilter(scene, BY_POINTS).views;
    scene.points1[3].x = NAN;
    EXPECT_EQ(FLT_MAX, residualsOf(*views, scene)[3]);
    scene.points2.pop_back();
    expectRefusal([&]() { residualsOf(*views, scene); }, {"100", "99"});
}

TEST(Svmcv_Significance, grows_with_the_support)
{
    double last = runFilter(randomSet(0, false, 200), BY_POINTS).views->getSignificance();
    EXPECT_EQ(0, last);
    for (int count : {20, 200, 2000})
    {
        const double significance =
            runFilter(planarScene(0, count, 0.8), BY_POINTS).views->getSignificance();
        EXPECT_GT(significance, last) << count << " matches";
        last = significance;
    }
}

} // namespace
} // namespace opencv_test
