// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// METHOD_RIGID without cameras. The true matrix has an F1 of about 1 on these scenes, since
// outliers near their epipolar lines count neither way. Bounds on F1 state what share of that is
// required.

#include "filter_checks.hpp"
#include "true_fits.hpp"

#include <set>

namespace opencv_test {
namespace {

Outcome runRigid(const Scene& scene, Entry entry = BY_MATCHES, double threshold = 0,
                 int maxSheets = 0)
{
    const Ptr<CorrespondenceViewFilter> filter =
        CorrespondenceViewFilter::create(METHOD_RIGID, threshold);
    filter->setMaxSheets(maxSheets);
    return runFilter(scene, entry, filter);
}

//! The rms Sampson error of the matches with a label of 1. It is huge without a fundamental matrix.
double rmsError(const Mat& F, const Scene& scene, const Labels& labels)
{
    if (F.empty())
        return DBL_MAX;
    std::vector<double> squares;
    for (int i = 0; i < scene.count(); ++i)
        if (labels[i] == 1)
            squares.push_back(std::pow(sampsonError(F, scene.points1[i], scene.points2[i]), 2));
    return std::sqrt(meanOf(squares));
}

//! The fundamental matrix must fit the true inliers within a tenth of how the true one does.
void expectTrueGeometry(const Outcome& outcome, const Scene& scene, const Matx33d& truth)
{
    EXPECT_LT(rmsError(outcome.views->getFundamentalMat(), scene, scene.labels),
              1.1 * rmsError(Mat(truth), scene, scene.labels));
}

//! The share of one object's matches that were kept.
double shareKept(const Scene& scene, const Labels& kept, int object)
{
    std::vector<double> flags;
    for (int i = 0; i < scene.count(); ++i)
        if (scene.labels[i] == object)
            flags.push_back(kept[i] != 0);
    return meanOf(flags);
}

//! The error in degrees of the pose that follows from a fundamental matrix and the true cameras.
double poseErrorOf(const Mat& F, const Scene& inliers)
{
    // A few matches tell which of the matrix's four poses has them in front.
    Labels few(inliers.count(), 0);
    std::fill_n(few.begin(), std::min(inliers.count(), 20), 1);
    return poseError(inliers, F, few);
}

double poseErrorOfEightPoints(const Scene& inliers)
{
    return poseErrorOf(findFundamentalMat(inliers.points1, inliers.points2, FM_8POINT), inliers);
}

//! A pose that is this many degrees further off than the true inliers' has another epipole.
const double MISSED_BY = 5;

//! Compares with the eight-point algorithm on the true inliers. Returns the share of the scenes
//! with a missed epipole, which count apart since a single one would decide the mean.
double expectAccurateMatrices(const std::vector<RigidKind>& kinds, Entry entry, int seeds)
{
    SCOPED_TRACE(kinds.at(0).name + ", " + nameOf(entry));
    PairedErrors errors;
    std::vector<double> missed;
    for (const RigidKind& kind : kinds)
        for (int seed = 0; seed < seeds; ++seed)
        {
            const Scene scene = kind.make(seed), inliers = trueInliersOf(scene);
            const double error =
                poseErrorOf(runRigid(scene, entry).views->getFundamentalMat(), inliers);
            const double best = poseErrorOfEightPoints(inliers);
            missed.push_back(error > best + MISSED_BY);
            // Where even the true inliers fix no epipole, both errors are arbitrary.
            if (missed.back() == 0)
                errors.add(std::min(error, MISSED_BY), std::min(best, MISSED_BY));
        }
    EXPECT_LE(errors.ratio(), ERROR_FACTOR);
    return meanOf(missed);
}

TEST(Svmcv_Rigid, gives_the_fundamental_matrix_of_every_kind_of_scene)
{
    const std::set<std::string> walls = {"dominant_plane", "one_object", "repeated", "cropped"};
    std::vector<RigidKind> mostlyFlat;
    std::vector<double> missedWithDepth;
    for (const RigidKind& kind : rigidKinds())
        if (walls.count(kind.name))
            mostlyFlat.push_back(kind);
        else if (kind.geometry == GEOMETRY_GENERAL)
            for (const Entry entry : {BY_MATCHES, BY_POINTS})
                missedWithDepth.push_back(expectAccurateMatrices({kind}, entry, 40));
    EXPECT_LE(meanOf(missedWithDepth), 0.01);

    // About 30 matches off the wall fix the epipole, among 1,200 outliers. The estimator may miss
    // it in one scene of 20, and from points alone in one of 10. Such shares take many scenes to
    // tell.
    EXPECT_LE(expectAccurateMatrices(mostlyFlat, BY_MATCHES, 100), 0.05);
    EXPECT_LE(expectAccurateMatrices(mostlyFlat, BY_POINTS, 100), 0.1);
}

TEST(Svmcv_Rigid, gives_a_homography_and_its_inliers_without_parallax)
{
    for (const RigidKind& kind : rigidKinds())
        for (int seed = 0; seed < 10 && kind.geometry != GEOMETRY_GENERAL; ++seed)
        {
            SCOPED_TRACE(kind.name + cv::format(", seed %d", seed));
            const Scene scene = kind.make(seed);
            const Entry entry = seed % 2 ? BY_POINTS : BY_MATCHES;
            const Outcome outcome = runRigid(scene, entry);
            EXPECT_TRUE(outcome.views->getFundamentalMat().empty());
            ASSERT_EQ(outcome.views->getGeometry(), GEOMETRY_PLANAR);
            expectInliersOfHomography(scene, outcome);
            EXPECT_GT(shareKept(scene, outcome.kept, RIGHT), 0.97);
        }
}

TEST(Svmcv_Rigid, gives_no_fundamental_matrix_for_a_deforming_surface_or_random_matches)
{
    for (int seed = 0; seed < 10; ++seed)
    {
        const Scene waves = standardScene(seed, 1000, 0.5);
        const Outcome outcome = runRigid(waves, BY_POINTS);
        EXPECT_TRUE(outcome.views->getFundamentalMat().empty()) << seed;
        EXPECT_GT(scoreOf(waves, outcome.kept).f1(), 0.97) << seed;

        const Outcome none = runRigid(randomSet(seed, seed % 2 != 0), BY_POINTS);
        EXPECT_TRUE(none.views->empty() && none.views->getFundamentalMat().empty()) << seed;
    }
}

TEST(Svmcv_Rigid, gives_a_fundamental_matrix_of_rank_2_through_every_entry_point)
{
    const Scene scene = courtyardScene(1);
    for (const Entry entry : ALL_ENTRIES)
    {
        const Outcome outcome = runRigid(scene, entry);
        const Mat F = outcome.views->getFundamentalMat();
        ASSERT_EQ(F.type(), CV_64F);
        ASSERT_EQ(F.size(), Size(3, 3));
        Vec3d singular;
        SVD::compute(F, singular);
        EXPECT_LT(singular[2], 1e-10 * singular[1]);
        EXPECT_DOUBLE_EQ(F.at<double>(2, 2), 1);
        expectTrueGeometry(outcome, scene, trueFundamental(scene));
        EXPECT_GT(scoreOf(scene, outcome.kept).f1(), 0.95);
    }
    EXPECT_TRUE(runFilter(scene, BY_POINTS).views->getFundamentalMat().empty());
}

TEST(Svmcv_Rigid, gives_a_fundamental_matrix_when_it_matches_descriptors)
{
    const Scene scene = courtyardScene(2, 600, 0);
    RNG rng = seededRng(2);
    Mat descriptors(scene.count(), 32, CV_8U), noise(descriptors.size(), CV_8U);
    rng.fill(descriptors, RNG::UNIFORM, 0, 256);
    rng.fill(noise, RNG::UNIFORM, 0, 2);
    std::vector<DMatch> matches;
    Outcome outcome;
    outcome.views = CorrespondenceViewFilter::create(METHOD_RIGID)
                        ->match(scene.keypoints1, descriptors, scene.keypoints2,
                                Mat(descriptors ^ noise), matches);
    expectTrueGeometry(outcome, scene, trueFundamental(scene));
    EXPECT_GT(static_cast<double>(matches.size()), 0.9 * scene.countRight());
}

TEST(Svmcv_Rigid, fits_its_inliers_as_well_as_least_squares_does)
{
    for (int seed = 0; seed < 10; ++seed)
    {
        const Scene scene = seed % 2 ? courtyardScene(seed) : forwardScene(seed);
        const Outcome outcome = runRigid(scene, BY_POINTS);
        const Scene kept = selectedIf(scene, [&](int i) { return outcome.kept[i] != 0; });
        const Mat leastSquares = findFundamentalMat(kept.points1, kept.points2, FM_8POINT);
        EXPECT_LT(rmsError(outcome.views->getFundamentalMat(), scene, outcome.kept),
                  1.03 * rmsError(leastSquares, scene, outcome.kept))
            << seed;
    }
}

TEST(Svmcv_Rigid, recovers_lone_matches_and_drops_repeated_windows)
{
    std::vector<double> recalls, precisions;
    for (int seed = 0; seed < 10; ++seed)
    {
        // The wall alone is a recall of 92.5%, and keeping the windows a precision of 67%.
        const Scene scene = wallScene(seed, 30, 8);
        const Score score = scoreOf(scene, runRigid(scene).kept);
        recalls.push_back(score.recall());
        precisions.push_back(score.precision());
    }
    EXPECT_GT(meanOf(recalls), 0.98);
    EXPECT_GT(meanOf(precisions), 0.98);
}

TEST(Svmcv_Rigid, follows_the_strongest_rigid_motion)
{
    std::vector<double> background, movers;
    ptrdiff_t moving = 0;
    for (int seed = 0; seed < 10; ++seed)
    {
        const Scene scene = courtyardScene(seed, 800, 800, 1);
        const Outcome outcome = runRigid(scene);
        expectTrueGeometry(outcome, scene, trueFundamental(scene));
        background.push_back(shareKept(scene, outcome.kept, RIGHT));
        movers.push_back(shareKept(scene, outcome.kept, RIGHT + 1));
        moving += std::count(scene.labels.begin(), scene.labels.end(), RIGHT + 1);
    }
    ASSERT_GT(moving, 100);
    EXPECT_GT(meanOf(background), 0.95);
    EXPECT_LT(meanOf(movers), 0.02);
}

TEST(Svmcv_Rigid, bounds_the_sampson_error_by_the_threshold)
{
    const Scene scene = courtyardScene(3);
    for (const double threshold : {0., 0.3, 1., 5.})
    {
        SCOPED_TRACE(threshold);
        const Outcome outcome = runRigid(scene, BY_POINTS, threshold);
        const Mat F = outcome.views->getFundamentalMat();
        ASSERT_FALSE(F.empty());
        const double bound = outcome.views->getThreshold();
        // A tenth of the inliers have 2.5 times the noise, so their largest error is near 5 rms.
        const double rms = rmsError(Mat(trueFundamental(scene)), scene, scene.labels);
        EXPECT_TRUE(threshold > 0 ? bound == threshold : bound > 2.5 * rms && bound < 10 * rms)
            << bound << " px, with errors of " << rms;
        std::vector<float> residuals;
        outcome.views->computeResiduals(scene.points1, scene.points2, residuals);
        Labels within(scene.count());
        for (int i = 0; i < scene.count(); ++i)
        {
            const double error = sampsonError(F, scene.points1[i], scene.points2[i]);
            ASSERT_NEAR(residuals[i], error, 1e-3 + 1e-5 * error);
            ASSERT_TRUE(!outcome.kept[i] || (error <= bound && residuals[i] <= bound)) << error;
            within[i] = error <= bound;
        }
        EXPECT_GT(scoreOf(scene, outcome.kept).recall(), 0.9 * scoreOf(scene, within).recall());
    }
}

TEST(Svmcv_Rigid, bounds_the_residual_by_the_threshold_without_a_fundamental_matrix)
{
    const Scene scene = wallScene(4, 0, 0);
    const Outcome outcome = runRigid(scene, BY_POINTS, 0.5);
    ASSERT_FALSE(outcome.views->empty());
    expectConsistent(scene, outcome);
    expectInliersOfHomography(scene, outcome);
    EXPECT_EQ(outcome.views->getThreshold(), 0.5);
}

TEST(Svmcv_Rigid, keeps_no_more_sheets_than_asked_for_and_the_same_fundamental_matrix)
{
    const Scene scene = objectScene(5);
    const Outcome all = runRigid(scene), first = runRigid(scene, BY_MATCHES, 0, 1);
    ASSERT_GT(all.views->getNumSheets(), 1);
    ASSERT_FALSE(all.views->getFundamentalMat().empty());
    EXPECT_EQ(first.views->getNumSheets(), 1);
    EXPECT_EQ(cv::norm(first.views->getFundamentalMat(), all.views->getFundamentalMat()), 0);
    for (int i = 0; i < scene.count(); ++i)
        ASSERT_EQ(first.labels[i], int(all.labels[i] == 1));
}

TEST(Svmcv_Rigid, recovers_nothing_for_a_knn_row_that_has_its_match)
{
    // Each row's second entry lies on the same epipolar line, a little way along.
    Scene scene = courtyardScene(6);
    const Matx33d F = trueFundamental(scene);
    std::vector<std::vector<DMatch>> rows = asRows(scene.matches());
    RNG rng = seededRng(6);
    for (int i = 0; i < scene.count(); i += 10)
    {
        const Vec3d line = F * Vec3d(scene.points1[i].x, scene.points1[i].y, 1);
        const Point2d along(line[1], -line[0]);
        rows[i].emplace_back(i, static_cast<int>(scene.keypoints2.size()), 0.f);
        scene.keypoints2.push_back(scene.keypoints2[i]);
        scene.keypoints2.back().pt += Point2f(along * (rng.uniform(30., 90.) / cv::norm(along)));
    }
    // The sheets themselves may keep two of a row, if they are in different sheets.
    const auto countDoubles = [&](int method) {
        std::vector<DMatch> inliers;
        CorrespondenceViewFilter::create(method)->filterKnnMatches(scene.keypoints1,
                                                                   scene.keypoints2, rows, inliers);
        EXPECT_GT(inliers.size(), 300u);
        int doubles = 0;
        for (size_t k = 1; k < inliers.size(); ++k)
            doubles += inliers[k - 1].queryIdx == inliers[k].queryIdx;
        return doubles;
    };
    EXPECT_LE(countDoubles(METHOD_RIGID), countDoubles(METHOD_SHEETS));
}

TEST(Svmcv_Rigid, works_in_any_coordinates_of_either_image)
{
    const Point2d centre(640, 480);
    const Matx33d same = Matx33d::eye(), normalised = similarity(centre, Point2d(), 0, 1e-3);
    const Matx33d huge = similarity(Point2d(), Point2d(), 0, 6);
    const std::vector<std::pair<Matx33d, Matx33d>> changes = {
        {normalised, normalised},
        {huge, huge},
        {same, huge},
        {same, similarity(centre, -centre, 2, 0.5)},
        {Matx33d::diag(Vec3d(1, -1, 1)), same}};
    for (size_t k = 0; k < changes.size(); ++k)
    {
        SCOPED_TRACE(k);
        Scene scene = courtyardScene(static_cast<int>(k));
        const Matx33d truth =
            changes[k].second.inv().t() * trueFundamental(scene) * changes[k].first.inv();
        perspectiveTransform(scene.points1, scene.points1, changes[k].first);
        perspectiveTransform(scene.points2, scene.points2, changes[k].second);
        const Outcome outcome = runRigid(scene, BY_POINTS);
        expectTrueGeometry(outcome, scene, truth);
        EXPECT_GT(scoreOf(scene, outcome.kept).f1(), 0.93);
    }
}

TEST(Svmcv_Rigid, gives_the_same_answer_in_map_coordinates)
{
    const Scene scene = courtyardScene(7);
    Mat sources, targets;
    Mat(scene.points1).convertTo(sources, CV_64F, 1, 1e7);
    Mat(scene.points2).convertTo(targets, CV_64F, 1, 9e6);
    std::vector<uchar> mask;
    const Ptr<CorrespondenceViews> views =
        findCorrespondenceViews(sources, targets, METHOD_RIGID, 0, mask);
    const Matx33d toMap1 = translation(Point2d(1e7, 1e7)), toMap2 = translation(Point2d(9e6, 9e6));
    ASSERT_FALSE(views->getFundamentalMat().empty());
    const Mat F(toMap2.t() * Matx33d(views->getFundamentalMat()) * toMap1);
    const Outcome inPixels = runRigid(scene, BY_POINTS);
    EXPECT_NEAR(rmsError(F, scene, scene.labels),
                rmsError(inPixels.views->getFundamentalMat(), scene, scene.labels), 0.01);
    EXPECT_NEAR(scoreOf(scene, Labels(mask.begin(), mask.end())).f1(),
                scoreOf(scene, inPixels.kept).f1(), 0.01);
}

TEST(Svmcv_Rigid, ignores_wild_rows_and_unsound_hints)
{
    const float wild[] = {NAN, INFINITY, -INFINITY, 1e9f, -1e30f, 0, -1};
    Scene scene = courtyardScene(8);
    RNG rng = seededRng(8);
    for (int i = 0; i < scene.count(); ++i)
    {
        scene.keypoints1[i].size = wild[rng.uniform(0, 7)];
        scene.keypoints2[i].angle = rng.uniform(0.f, 360.f);
    }
    for (int k = 0; k < 5; ++k)
        scene.add(KeyPoint(wild[k], 5, 1), KeyPoint(7, wild[4 - k], 1), WRONG);
    for (int i = 0; i < scene.count(); ++i)
        scene.ratios.push_back(wild[rng.uniform(0, 7)]);
    const Outcome outcome = runRigid(scene);
    expectTrueGeometry(outcome, scene, trueFundamental(scene));
    EXPECT_GT(scoreOf(scene, outcome.kept).f1(), 0.93);
    EXPECT_EQ(std::count(outcome.kept.end() - 5, outcome.kept.end(), 0), 5);
}

TEST(Svmcv_Rigid, gives_finite_answers_on_damaged_scenes)
{
    const double values[] = {0, -1, 1e-300, 1e9, -1e38, 1e300, NAN, INFINITY};
    int matrices = 0;
    for (int seed = 0; seed < 150; ++seed)
    {
        SCOPED_TRACE(seed);
        RNG rng = seededRng(seed);
        const int right = rng.uniform(5, 300);
        const Scene scene = courtyardScene(seed, right, rng.uniform(0, 100));
        Mat rows;
        hconcat(Mat(scene.points1).reshape(1, scene.count()),
                Mat(scene.points2).reshape(1, scene.count()), rows);
        rows.convertTo(rows, CV_64F);
        const Range some(0, rng.uniform(1, rows.rows + 1));
        const int column = rng.uniform(0, 4);
        if (seed % 5 == 0)
            rows.col(column).rowRange(some).setTo(values[rng.uniform(0, 8)]);
        else if (seed % 5 == 1)
            rows.colRange(column / 2 * 2, column / 2 * 2 + 2) *= values[rng.uniform(0, 6)];
        else if (seed % 5 == 2)
            repeat(rows.row(0).clone(), some.size(), 1).copyTo(rows.rowRange(some));
        else if (seed % 5 == 3)
            rows.col(column ^ 1).rowRange(some).copyTo(rows.col(column).rowRange(some));
        else
            rows *= std::pow(10., rng.uniform(-30, 30));

        std::vector<uchar> mask;
        const Ptr<CorrespondenceViews> views = findCorrespondenceViews(
            rows.colRange(0, 2), rows.colRange(2, 4), METHOD_RIGID, 0, mask);
        std::vector<float> residuals;
        views->computeResiduals(rows.colRange(0, 2), rows.colRange(2, 4), residuals);
        matrices += !views->getFundamentalMat().empty();
        EXPECT_TRUE(checkRange(views->getFundamentalMat()));
        EXPECT_TRUE(!views->empty() || views->getFundamentalMat().empty());
        for (int i = 0; i < rows.rows; ++i)
            ASSERT_LE(residuals[i], mask[i] ? views->getThreshold() : FLT_MAX);
    }
    // The last kind of damage, a fifth of the scenes, only changes the unit.
    EXPECT_GE(matrices, 30);
}

TEST(Svmcv_Rigid, gives_a_true_fundamental_matrix_or_none_from_few_matches)
{
    int found = 0, possible = 0;
    for (int right = 0; right <= 120; right += 3)
    {
        const Scene scene = courtyardScene(right, right, right / 4), inliers = trueInliersOf(scene);
        const Mat F = runRigid(scene).views->getFundamentalMat();
        const double best = right < 8 ? 0 : poseErrorOfEightPoints(inliers);
        found += !F.empty();
        possible += right >= 8 && best < MISSED_BY;
        EXPECT_TRUE(F.empty() || poseErrorOf(F, inliers) < best + MISSED_BY) << right;
    }
    // It takes more matches to rule out a plane and chance than to fit the matrix.
    EXPECT_GE(found, 0.75 * possible);
}

TEST(Svmcv_Rigid, repeats_exactly_with_any_number_of_threads)
{
    const Scene scene = courtyardScene(9, 20000, 20000);
    const int threads = getNumThreads();
    const uint64 state = theRNG().state;
    setNumThreads(1);
    const Outcome serial = runRigid(scene);
    EXPECT_EQ(theRNG().state, state);
    setNumThreads(4);
    theRNG().next();
    const Outcome parallel = runRigid(scene);
    setNumThreads(threads);
    expectTrueGeometry(serial, scene, trueFundamental(scene));
    EXPECT_GT(scoreOf(scene, serial.kept).f1(), 0.95);
    EXPECT_EQ(serial.labels, parallel.labels);
    EXPECT_EQ(cv::norm(serial.views->getFundamentalMat(), parallel.views->getFundamentalMat()), 0);
}

} // namespace
} // namespace opencv_test
