// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The estimator's stages on exact matches: minimal solvers, resampling and local optimisation.

#include "test_precomp.hpp"

#include "../src/geometry/epipolar_models.hpp"
#include "../src/geometry/map_models.hpp"
#include "../src/geometry/optimiser.hpp"

namespace opencv_test {
namespace {

const Matx33d CAMERA(900, 0, 10, 0, 880, -20, 0, 0, 1);
const int COUNT = 448;

//! Exact matches, each with the same prior.
WeightedMatches matchesOf(RNG& rng, const std::function<Vec3d(const Vec3d&)>& target)
{
    WeightedMatches matches;
    matches.resize(COUNT);
    for (int i = 0; i < COUNT; ++i)
    {
        const Point2f p = evenPoint(rng, Rect2d(-500, -400, 1000, 800));
        const Vec3d q = target(Vec3d(p.x, p.y, 1));
        matches.pairs.set(i, p.x, p.y, static_cast<float>(q[0] / q[2]),
                          static_cast<float>(q[1] / q[2]));
        matches.share[i] = matches.precision[i] = matches.weight[i] = 1;
        matches.odds[i] = MAX_ODDS;
    }
    return matches;
}

Pose randomPose(RNG& rng)
{
    const Point2d tilt = gaussianStep(rng, 0.15), step = gaussianStep(rng, 1);
    return {rotationBy(Vec3d(tilt.x, tilt.y, rng.uniform(-3., 3.))),
            normalised(Vec3d(step.x, step.y, rng.gaussian(0.5)))};
}

WeightedMatches seenFrom(RNG& rng, const Pose& pose)
{
    return matchesOf(rng, [&](const Vec3d& p) {
        return CAMERA *
               (pose.rotation * (CAMERA.inv() * p) * rng.uniform(4., 9.) + pose.translation);
    });
}

float worstError(const GeometricModel& model, const Hypothesis& hypothesis,
                 const WeightedMatches& matches)
{
    std::vector<float> error2(COUNT + PADDING);
    model.measure(hypothesis, matches.pairs.span(), error2.data());
    return std::sqrt(*std::max_element(error2.begin(), error2.begin() + COUNT));
}

//! The share of minimal samples that give a matrix which fits all matches.
double yieldOf(const GeometricModel& model, const WeightedMatches& matches)
{
    std::vector<int> samples(COUNT);
    std::iota(samples.begin(), samples.end(), 0);
    std::vector<Matx33d> matrices;
    model.generate(matches.pairs.span(), samples.data(), BATCH, matrices);
    int right = 0;
    for (const Matx33d& matrix : matrices)
    {
        Hypothesis hypothesis;
        hypothesis.matrix = matrix;
        model.adopt(matches, hypothesis);
        right += worstError(model, hypothesis, matches) < 1;
    }
    return static_cast<double>(right) / BATCH;
}

TEST(Svmcv_Solvers, maps_come_from_their_minimal_samples)
{
    for (int seed = 0; seed < 5; ++seed)
    {
        RNG rng = seededRng(seed);
        const auto under = [&](const Matx33d& map) {
            return matchesOf(rng, [&](const Vec3d& p) { return map * p; });
        };
        const Matx33d rotated =
            similarity(Point2d(), Point2d(30, 70), rng.uniform(0., CV_2PI), 0.6);
        const Matx33d mirrored = rotated * Matx33d(-1.4, 0.3, 0, 0, 1, 0, 0, 0, 1);
        EXPECT_GT(yieldOf(MapModel(METHOD_SIMILARITY), under(rotated)), 0.95);
        EXPECT_EQ(yieldOf(MapModel(METHOD_SIMILARITY), under(mirrored)), 0);
        EXPECT_GT(yieldOf(MapModel(METHOD_AFFINE), under(mirrored)), 0.95);
        EXPECT_GT(yieldOf(MapModel(), under(mirrored * Matx33d(1, 0, 0, 0, 1, 0, 5e-4, -6e-4, 1))),
                  0.9);
        EXPECT_GT(yieldOf(RotationModel(CAMERA, CAMERA),
                          under(CAMERA * randomPose(rng).rotation * CAMERA.inv())),
                  0.95);
    }
}

TEST(Svmcv_Solvers, epipolar_matrices_come_from_their_minimal_samples)
{
    const EssentialModel essential(CAMERA, CAMERA);
    std::vector<double> yields;
    for (int seed = 0; seed < 20; ++seed)
    {
        RNG rng = seededRng(seed);
        const WeightedMatches matches = seenFrom(rng, randomPose(rng));
        EXPECT_GT(yieldOf(FundamentalModel(), matches), 0.9) << seed;
        yields.push_back(yieldOf(essential, matches));
        EXPECT_GT(yields.back(), 0) << seed;
    }
    // The search counts on this yield.
    EXPECT_GT(meanOf(yields), essential.shape.yield);
}

TEST(Svmcv_Solvers, a_plane_gives_the_true_pose_among_two)
{
    for (int seed = 0; seed < 20; ++seed)
    {
        RNG rng = seededRng(seed);
        const Pose truth = randomPose(rng);
        const Vec3d normal(rng.uniform(-0.1, 0.1), rng.uniform(-0.1, 0.1), 0.2);
        Hypothesis plane;
        plane.matrix =
            CAMERA * (truth.rotation + truth.translation * normal.t()) * CAMERA.inv() * 3;
        plane.score = 0;
        EssentialModel model(CAMERA, CAMERA);
        model.setPlane(plane, Vec3d(0, 0, 1));
        const std::vector<Hypothesis> poses = model.posesOfPlane();
        ASSERT_EQ(poses.size(), 2u);
        const auto errorOf = [&](const Hypothesis& found) {
            return cv::norm(found.pose.rotation - truth.rotation) +
                   cv::norm(found.pose.translation - truth.translation);
        };
        EXPECT_LT(std::min(errorOf(poses[0]), errorOf(poses[1])), 1e-6) << seed;
    }
}

TEST(Svmcv_Optimiser, finds_the_pose_and_the_noise_from_nearby)
{
    const EssentialModel model(CAMERA, CAMERA);
    for (int seed = 0; seed < 10; ++seed)
    {
        RNG rng = seededRng(seed);
        Hypothesis hypothesis;
        const Pose truth = hypothesis.pose = randomPose(rng);
        WeightedMatches matches = seenFrom(rng, truth);
        for (int i = 0; i < COUNT; ++i)
            for (float* array :
                 {matches.pairs.x(), matches.pairs.y(), matches.pairs.u(), matches.pairs.v()})
                array[i] += static_cast<float>(rng.gaussian(i % 4 ? 0.3 : 100));
        model.move(Step::all(0.002), hypothesis);
        Optimiser(model, {0.01f, 2}).polish(matches, hypothesis);
        EXPECT_LT(cv::norm(hypothesis.pose.translation - truth.translation), 0.005) << seed;
        EXPECT_NEAR(hypothesis.noise, 0.25, 0.05) << seed; // Student's scale is under Gauss's.
        EXPECT_NEAR(hypothesis.inliers, 0.75 * COUNT, 0.07 * COUNT) << seed;
    }
}

TEST(Svmcv_WeightedMatches, a_resample_keeps_the_total_weight_and_every_heavy_match)
{
    RNG rng = seededRng(0);
    WeightedMatches matches = seenFrom(rng, randomPose(rng));
    for (int i = 0; i < COUNT; ++i)
    {
        matches.weight[i] = i % 50 ? rng.uniform(0.f, 1.f) : 100;
        matches.owner[i] = i % 50;
    }
    const WeightedMatches sample = matches.resample(matches.weight, 64);
    EXPECT_NEAR(sample.size(), 64, 32);
    EXPECT_EQ(std::count(sample.owner.begin(), sample.owner.end(), 0), divUp(COUNT, 50));
    EXPECT_NEAR(sum(sample.weight)[0], sum(matches.weight)[0], 0.01 * sum(matches.weight)[0]);
}

} // namespace
} // namespace opencv_test
