// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Each stage of the default method on its own, so that a failure names its stage.

#include "test_precomp.hpp"

#include "../src/sheets/method_sheets.hpp"
#include "../src/sheets/stages.hpp"

#include <atomic>
#include <thread>

namespace opencv_test {
namespace {

//! The scene in working coordinates, with the origin in the middle of each image.
Matches matchesOf(const Scene& scene)
{
    Matches matches;
    matches.frame1.extent = scene.size1;
    matches.frame2.extent = scene.size2;
    matches.pairs.resize(scene.count());
    for (int i = 0; i < scene.count(); ++i)
    {
        const Point2f p = scene.points1[i] - Point2f(centreOf(frameOf(scene.size1))),
                      q = scene.points2[i] - Point2f(centreOf(frameOf(scene.size2)));
        matches.pairs.set(i, p.x, p.y, q.x, q.y);
        matches.row.push_back(i);
    }
    return matches;
}

//! Of 500 right matches with this noise, and so many wrong ones at the distances that `miss` draws.
Tolerance toleranceOf(double noise, int wrong, const Sampler& miss)
{
    RNG rng = seededRng(1);
    ErrorHistogram errors;
    for (int i = 0; i < 500 + wrong; ++i)
    {
        const Point2d error = i < 500 ? gaussianStep(rng, noise) : miss(rng);
        errors.add(static_cast<float>(error.dot(error)));
    }
    errors.accumulate();
    TolerancePrior prior = {};
    prior.radius2 = 100;
    prior.minNoise2 = 1e-4f;
    prior.maxNoise2 = 100;
    prior.misplaced2 = 25;
    prior.seen2 = 1e4f;
    prior.freedom = 4;
    prior.candidates = static_cast<float>(500 + wrong);
    prior.targetArea = static_cast<float>(STANDARD_SIZE.area());
    Tolerance tolerance = {1, 0, 1, 1};
    estimateTolerance(errors, prior, tolerance);
    return tolerance;
}

Sampler missingBy(double least, double most)
{
    return [=](RNG& rng) { return randomStep(rng, least, most); };
}

TEST(Svmcv_Tolerance, measures_the_noise_whatever_the_gross_errors)
{
    for (const double noise : {0.1, 0.5, 2.})
        for (const int wrong : {0, 5000})
            EXPECT_NEAR(std::sqrt(toleranceOf(noise, wrong, missingBy(200, 600)).noise2), noise,
                        0.2 * noise);
}

TEST(Svmcv_Tolerance, stops_short_of_near_misses_but_not_of_gross_errors)
{
    const float tight = std::sqrt(squaredRadius(toleranceOf(0.2, 250, missingBy(3, 15)), 0));
    EXPECT_GT(tight, 4 * 0.2);
    EXPECT_LT(tight, 3);
    EXPECT_GT(std::sqrt(squaredRadius(toleranceOf(0.2, 250, missingBy(200, 600)), 0)), 5);
}

TEST(Svmcv_Tolerance, has_even_odds_at_its_radius)
{
    const Tolerance tolerance = {0.5f, 1, 400, 1e-4f};
    for (const float beyond : {0.f, 1.f, 4.f})
    {
        Errors errors;
        errors.error2.assign(1 + PADDING, squaredRadius(tolerance, beyond));
        errors.distance2.assign(1 + PADDING, (CELL_REACH2 + beyond) * tolerance.spacing2);
        errors.weigh(tolerance, 1);
        EXPECT_NEAR(1, errors.odds[0], 1e-3) << beyond;
    }
}

TEST(Svmcv_Candidates, the_least_distance_wins_each_target)
{
    RNG rng = seededRng(2);
    const int count = 500;
    Matches matches = matchesOf(randomSet(2, false, count));
    std::vector<DMatch> list(count);
    for (int i = 0; i < count; ++i)
    {
        list[i] = DMatch(i, rng.uniform(0, 100), static_cast<float>(rng.uniform(0, 20)));
        matches.pairs.u()[i] = static_cast<float>(list[i].trainIdx % 10);
        matches.pairs.v()[i] = static_cast<float>(list[i].trainIdx - list[i].trainIdx % 10);
    }
    EXPECT_TRUE(findWinners(matches).empty());
    matches.list = list.data();
    matches.cues.assign(count, 0);
    const Array<int> winners = findWinners(matches);
    for (int i = 0; i < count; ++i)
    {
        float least = FLT_MAX;
        for (const DMatch& other : list)
            least = other.trainIdx == list[i].trainIdx ? std::min(least, other.distance) : least;
        ASSERT_EQ(list[i].trainIdx, list[winners[i]].trainIdx);
        ASSERT_EQ(least, list[winners[i]].distance);
        ASSERT_EQ(least == list[i].distance, winners[i] == i) << "a tie has no loser";
    }
}

//! The patches of the 10 best seeds.
std::vector<SeedPatch> patchesOf(const Scene& scene)
{
    const Pool pool(matchesOf(scene), nullptr);
    std::vector<Seed> seeds = rankSeeds(pool, {16, 16}, 10);
    seeds.resize(10);
    std::vector<SeedPatch> patches;
    PatchFinder finder;
    SeedPatch patch;
    for (const Seed& seed : seeds)
        if (finder.find(pool, seed, {56, 56}, 5, patch))
            patches.push_back(patch);
    return patches;
}

TEST(Svmcv_SeedPatches, hold_only_right_matches)
{
    for (int seed = 0; seed < 5; ++seed)
    {
        const Scene scene = planarScene(seed, 1000, 0.3, 0.5);
        const Point2d centre = centreOf(frameOf(scene.size1));
        const std::vector<SeedPatch> patches = patchesOf(scene);
        EXPECT_GE(patches.size(), 8u);
        for (const SeedPatch& patch : patches)
        {
            const PairSpan members = patch.members.span();
            for (int i = 0; i < members.size; ++i)
                ASSERT_LT(cv::norm(scene.warp(centre + Point2d(members.x[i], members.y[i])) -
                                   centre - Point2d(members.u[i], members.v[i])),
                          10);
        }
    }
}

TEST(Svmcv_SeedPatches, are_not_found_in_random_matches)
{
    for (int seed = 0; seed < 20; ++seed)
        EXPECT_TRUE(patchesOf(randomSet(seed, seed % 2 == 1, 1000)).empty()) << seed;
}

//! Flat pieces with their matches on a grid, each weaker than the one before.
class Svmcv_Grouping : public testing::Test
{
protected:
    void add(const Rect& region, const Matx33d& map)
    {
        Piece piece;
        piece.forward.homography = map;
        piece.forward.tolerance = {0.25f, 0.5f, 40 * 40, 1e-5f};
        piece.setBackward(piece.forward.tolerance, nullptr);
        piece.significance = 1000 - 100 * static_cast<float>(pieces.size());
        std::vector<Point> grid;
        for (int y = region.y; y <= region.br().y; y += 20)
            for (int x = region.x; x <= region.br().x; x += 20)
                grid.emplace_back(x, y);
        piece.forward.anchors.resize(static_cast<int>(grid.size()));
        for (int k = 0; k < static_cast<int>(grid.size()); ++k)
        {
            const Point2f p = grid[k];
            piece.forward.anchors.set(k, p.x, p.y, 0, 0);
            scene.add(KeyPoint(p, 1), KeyPoint(project(map, p), 1), RIGHT);
            owner.push_back(static_cast<int>(pieces.size()));
        }
        pieces.push_back(piece);
    }

    //! The sheet of each piece, numbered in the order in which they first occur.
    Labels sheets()
    {
        assignSheets(matchesOf(scene).pairs.span(), owner, pieces);
        Labels seen = {0}, result;
        for (const Piece& piece : pieces)
        {
            const auto place = std::find(seen.begin(), seen.end(), piece.sheet);
            result.push_back(static_cast<int>(place - seen.begin()));
            if (place == seen.end())
                seen.push_back(piece.sheet);
        }
        return result;
    }

    Scene scene;
    Array<int> owner;
    std::vector<Piece> pieces;
};

TEST_F(Svmcv_Grouping, joins_pieces_at_a_crease_but_not_at_a_step)
{
    add(Rect(-200, 0, 200, 200), Matx33d::eye());
    add(Rect(2, 10, 200, 200), Matx33d(0.6, 0, 0, 0.3, 1, 0, 0, 0, 1));
    add(Rect(-200, 210, 180, 200), translation(Point2d(0, 40)));
    EXPECT_EQ(Labels({1, 1, 2}), sheets());
}

TEST_F(Svmcv_Grouping, joins_distant_pieces_of_one_plane)
{
    const Matx33d plane(1, 0.1, 5, -0.1, 0.9, 8, 2e-4, 1e-4, 1);
    add(Rect(-400, -300, 100, 100), plane);
    add(Rect(300, 200, 100, 100), plane);
    add(Rect(300, -300, 100, 100), similarity(Point2d(350, -250), Point2d(300, -200), 0.4, 1));
    EXPECT_EQ(Labels({1, 1, 2}), sheets());
}

TEST_F(Svmcv_Grouping, drops_repeated_structure_but_keeps_a_layer_and_a_copy)
{
    add(Rect(0, 0, 400, 400), Matx33d::eye());
    add(Rect(100, 100, 100, 100), translation(Point2d(60, 0)));
    add(Rect(110, 110, 200, 200), translation(Point2d(0, 40)));
    add(Rect(0, 0, 400, 400), translation(Point2d(-600, 0)));
    EXPECT_EQ(Labels({1, 0, 2, 3}), sheets());
}

TEST(Svmcv_Piece, learns_its_backward_view_once_and_only_when_asked)
{
    std::atomic<int> calls(0);
    Piece piece;
    piece.setBackward({1, 2, 3, 4}, [&] {
        View view;
        view.gamma = static_cast<float>(7 + calls++);
        return view;
    });
    const Piece copy = piece;
    EXPECT_EQ(3, copy.backwardTolerance().spacing2);
    EXPECT_EQ(0, calls);
    std::thread other([&] { EXPECT_EQ(7, copy.backward().gamma); });
    EXPECT_EQ(7, piece.backward().gamma);
    other.join();
    EXPECT_EQ(1, calls);
}

} // namespace
} // namespace opencv_test
