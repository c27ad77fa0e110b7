// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TEST_FILTER_CHECKS_HPP
#define OPENCV_SVMCV_TEST_FILTER_CHECKS_HPP

#include "test_precomp.hpp"

namespace opencv_test {

const Entry ALL_ENTRIES[] = {BY_FUNCTION, BY_POINTS, BY_MATCHES, BY_KNN_MATCHES};
const int ALL_METHODS[] = {METHOD_SHEETS,     METHOD_GLOBAL, METHOD_RIGID,
                           METHOD_HOMOGRAPHY, METHOD_AFFINE, METHOD_SIMILARITY};

inline std::string nameOf(Entry entry)
{
    const char* const names[] = {"findCorrespondenceViews", "filter", "filterMatches",
                                 "filterKnnMatches"};
    return names[entry];
}

inline std::vector<float> residualsOf(const CorrespondenceViews& views, const Scene& scene)
{
    std::vector<float> residuals;
    views.computeResiduals(scene.points1, scene.points2, residuals);
    return residuals;
}

//! What holds for every answer, whatever the input.
inline void expectConsistent(const Scene& scene, const Outcome& outcome)
{
    const CorrespondenceViews& views = *outcome.views;
    const std::vector<float> residuals = residualsOf(views, scene);
    ASSERT_EQ(scene.points1.size(), outcome.kept.size());
    ASSERT_EQ(scene.points1.size(), outcome.labels.size());
    ASSERT_EQ(scene.points1.size(), residuals.size());
    EXPECT_EQ(views.empty(), countKept(outcome.kept) == 0);
    EXPECT_EQ(views.empty(), views.getNumSheets() == 0);
    EXPECT_TRUE(std::isfinite(views.getSignificance()));
    const double bound = views.getThreshold();
    EXPECT_TRUE(std::isfinite(bound));
    for (int i = 0; i < scene.count(); ++i)
    {
        const int label = outcome.labels[i];
        ASSERT_EQ(label > 0 ? 1 : 0, outcome.kept[i]) << "match " << i;
        ASSERT_TRUE(label >= 0 && label <= views.getNumSheets()) << "match " << i;
        ASSERT_TRUE(std::isfinite(residuals[i]) && residuals[i] >= 0) << "match " << i;
        ASSERT_TRUE(label == 0 || residuals[i] <= bound)
            << "match " << i << ": " << residuals[i] << " above " << bound;
    }
}

using Check = std::function<void(const Outcome&)>;

//! Filters a scene through every entry point, and checks each answer.
inline void checkEveryEntry(const Scene& scene, const Check& check, int method = METHOD_SHEETS)
{
    for (Entry entry : ALL_ENTRIES)
    {
        SCOPED_TRACE(
            cv::format("%s, method %d, %s", nameOf(entry).c_str(), method, scene.name.c_str()));
        const Outcome outcome = runFilter(scene, entry, CorrespondenceViewFilter::create(method));
        expectConsistent(scene, outcome);
        check(outcome);
    }
}

inline void checkEveryMethod(const Scene& scene, const Check& check)
{
    for (int method : ALL_METHODS)
        checkEveryEntry(scene, check, method);
}

inline void expectNothingKept(const Outcome& outcome)
{
    EXPECT_EQ(0, countKept(outcome.kept));
}

//! For input with no right answer, where expectConsistent() is all that can be asked.
inline void anyAnswer(const Outcome&) {}

inline void expectF1(const Scene& scene, double least)
{
    checkEveryEntry(scene, [&](const Outcome& outcome) {
        EXPECT_GE(scoreOf(scene, outcome.kept).f1(), least);
    });
}

//! Sets one end of a match, as a point and as a keypoint.
inline void moveSource(Scene& scene, int match, const Point2f& to)
{
    scene.keypoints1[match].pt = scene.points1[match] = to;
}

inline void moveTarget(Scene& scene, int match, const Point2f& to)
{
    scene.keypoints2[match].pt = scene.points2[match] = to;
}

//! The call must throw cv::Exception with all these words in its message.
inline void expectRefusal(const std::function<void()>& call, const std::vector<std::string>& words)
{
    try
    {
        call();
        ADD_FAILURE() << "Expected an error about " << words[0];
    }
    catch (const cv::Exception& error)
    {
        for (const std::string& word : words)
            EXPECT_NE(std::string::npos, error.err.find(word)) << word << " in: " << error.err;
    }
}

} // namespace opencv_test

#endif
