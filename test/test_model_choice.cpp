// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Kinds of input that tempt an estimator to refuse, or to choose the wrong motion or model. Each is
// held to its ground truth on all but a share of the seeds.

#include "test_precomp.hpp"

#include "support/sweep.hpp"

namespace opencv_test {
namespace {

using Points = std::vector<Point2d>;
using Views = Ptr<CorrespondenceViews>;

const int SEEDS = 40;
const Rect2d FRAME(0, 0, 1280, 960);
const Matx33d CAMERA(1000, 0, 640, 0, 1000, 480, 0, 0, 1);

//! Matches in the order of their making, and the random numbers that make them.
struct Trial
{
    explicit Trial(int seed) : rng(seededRng(seed)) {}

    Points draw(int count, const Rect2d& box)
    {
        Points points(count);
        for (Point2d& point : points)
            point = evenPoint(rng, box);
        return points;
    }

    Matx33d drawMap(int method, const Rect2d& box = FRAME)
    {
        const double tilt = method == METHOD_HOMOGRAPHY ? 0.2 : 0;
        const Point2d centre = centreOf(box), to = centre + randomStep(rng, 0.02, 0.1) * box.width;
        const Vec3d motion = gaussianVector(rng, 0.15);
        return similarity(centre, to, motion[0], std::exp(motion[1])) *
               (tilt > 0 ? perspective(rng, box, tilt) : Matx33d::eye());
    }

    void add(const Point2d& source, const Point2d& target, double noise1, double noise2)
    {
        sources.push_back(source + gaussianStep(rng, noise1));
        targets.push_back(target + gaussianStep(rng, noise2));
    }

    void addMapped(const Points& points, const Matx33d& map, double noise)
    {
        for (const Point2d& point : points)
            add(point, project(map, point), 0, noise);
    }

    //! A point at a depth before camera 1, as both cameras see it.
    void addSeen(const Point2d& point, double depth, double noise)
    {
        const Vec3d seen = K * (R * (K.inv() * Vec3d(point.x, point.y, 1)) * depth + t);
        add(point, Point2d(seen[0], seen[1]) / seen[2], noise, noise);
    }

    void addWrong(int count, const Rect2d& box = FRAME)
    {
        for (const Point2d& source : draw(count, box))
            add(source, evenPoint(rng, box), 0, 0);
    }

    void rotate(const Vec3d& radians) { Rodrigues(radians, R); }

    Views find(int method) { return findCorrespondenceViews(sources, targets, method, 0, mask); }

    Views findPose()
    {
        return findRelativePose(sources, targets, K, noArray(), K, noArray(), 0, mask);
    }

    //! Whether the method's matrix is within `bound` of the truth at the points, as an rms.
    bool findsMap(int method, const Matx33d& truth, const Points& points, double bound)
    {
        const Mat H = find(method)->getHomography();
        double sum2 = 0;
        for (size_t i = 0; i < points.size() && !H.empty(); ++i)
            sum2 += std::pow(cv::norm(project(H, points[i]) - project(truth, points[i])), 2);
        return !H.empty() && sum2 < bound * bound * static_cast<double>(points.size());
    }

    bool findsPose(double degrees)
    {
        const Views views = findPose();
        Scene truth;
        truth.R = Mat(R);
        truth.t = Mat(t);
        return !views->getTranslation().empty() &&
               poseError(truth, views->getRotation(), views->getTranslation()) < degrees;
    }

    double shareKept(int first, int end) const
    {
        return std::accumulate(mask.begin() + first, mask.begin() + end, 0.) / (end - first);
    }

    RNG rng;
    Points sources, targets;
    std::vector<uchar> mask;
    Matx33d K = CAMERA, R = Matx33d::eye();
    Vec3d t;
};

//! By default a twentieth of the seeds may fail.
void expectRight(const std::function<bool(Trial&)>& isRight, int mayFail = SEEDS / 20)
{
    std::vector<int> failed;
    for (int seed = 0; seed < SEEDS; ++seed)
    {
        Trial trial(seed);
        if (!isRight(trial))
            failed.push_back(seed);
    }
    EXPECT_LE(static_cast<int>(failed.size()), mayFail) << testing::PrintToString(failed);
}

TEST(Svmcv_Motions, the_scene_beats_an_exact_and_still_caption)
{
    for (const int count : {100, 1500})
        expectRight([=](Trial& trial) {
            const Matx33d truth = trial.drawMap(METHOD_HOMOGRAPHY);
            const Points scene = trial.draw(count * 6 / 10, Rect2d(0, 0, 1280, 860));
            trial.addMapped(trial.draw(count * 4 / 10, Rect2d(40, 870, 400, 80)), Matx33d::eye(),
                            0.02);
            trial.addMapped(scene, truth, 0.7);
            trial.addWrong(count / 4);
            return trial.findsMap(METHOD_HOMOGRAPHY, truth, scene, 3);
        });
}

TEST(Svmcv_Motions, the_scene_beats_a_small_mover_with_as_many_matches)
{
    expectRight([](Trial& trial) {
        const Matx33d truth = trial.drawMap(METHOD_HOMOGRAPHY);
        const Rect2d mover = boxAround(evenPoint(trial.rng, shrunk(FRAME, 150)), 300, 300);
        const Matx33d step = translation(randomStep(trial.rng, 15, 80));
        trial.addMapped(trial.draw(700, mover), step * truth, 0.5);
        Points scene = trial.draw(800, FRAME);
        scene.erase(std::remove_if(scene.begin(), scene.end(),
                                   [&](const Point2d& point) { return mover.contains(point); }),
                    scene.end());
        trial.addMapped(scene, truth, 0.5);
        return trial.findsMap(METHOD_HOMOGRAPHY, truth, scene, 3);
    });
}

TEST(Svmcv_Motions, the_scene_beats_a_busy_sticker_with_four_times_its_matches)
{
    expectRight([](Trial& trial) {
        const Matx33d truth = trial.drawMap(METHOD_HOMOGRAPHY);
        const Rect2d sticker = boxAround(evenPoint(trial.rng, shrunk(FRAME, 300)), 150, 150);
        trial.addMapped(trial.draw(320, sticker), translation(randomStep(trial.rng, 150, 220)),
                        0.5);
        const Points scene = trial.draw(80, FRAME);
        trial.addMapped(scene, truth, 1);
        trial.addWrong(100);
        return trial.findsMap(METHOD_HOMOGRAPHY, truth, scene, 3);
    });
}

TEST(Svmcv_Motions, a_strip_of_overlap_beats_dust_all_over_the_frame)
{
    expectRight([](Trial& trial) {
        const Matx33d truth = translation(Point2d(1152, trial.rng.gaussian(10)));
        const Points strip = trial.draw(120, Rect2d(0, 0, 128, 960));
        trial.addMapped(trial.draw(15, FRAME), Matx33d::eye(), 0.1);
        trial.addMapped(strip, truth, 0.5);
        trial.addWrong(100);
        return trial.findsMap(METHOD_SIMILARITY, truth, strip, 3);
    });
}

TEST(Svmcv_FewMatches, coarse_or_bunched_corners_give_a_small_motion)
{
    for (const int levels : {1, 3})
        expectRight([=](Trial& trial) {
            const Point2d centre(512, 384), to = centre + gaussianStep(trial.rng, 5);
            const Matx33d truth = similarity(centre, to, trial.rng.gaussian(0.02), 1.02);
            const Points corners = trial.draw(18 / levels, Rect2d(100, 100, 800, 550));
            for (const Point2d& corner : corners)
                for (int level = 0; level < levels; ++level)
                    trial.add(corner, project(truth, corner), 2, 2);
            trial.addWrong(2);
            return trial.findsMap(METHOD_SIMILARITY, truth, corners, 5);
        });
}

TEST(Svmcv_FewMatches, five_landmarks_align_a_face)
{
    for (const double noise : {3, 5})
        expectRight([=](Trial& trial) {
            const Matx33d toImage =
                trial.drawMap(METHOD_SIMILARITY) * Matx33d::diag(Vec3d(2, 2, 1));
            for (const Point2d& mark : Points{{38, 52}, {74, 52}, {56, 72}, {42, 92}, {70, 92}})
                trial.add(project(toImage, mark), mark, 2 * noise, 0);
            return trial.findsMap(METHOD_SIMILARITY, toImage.inv(), trial.sources, 3 * noise);
        });
}

TEST(Svmcv_FewMatches, six_right_of_ten_give_an_ordinary_homography)
{
    expectRight([](Trial& trial) {
        const Matx33d truth = trial.drawMap(METHOD_HOMOGRAPHY);
        const Points spots = trial.draw(6, FRAME);
        trial.addWrong(4);
        trial.addMapped(spots, truth, 1);
        return trial.findsMap(METHOD_HOMOGRAPHY, truth, spots, 3);
    });
}

TEST(Svmcv_FewMatches, random_ones_give_an_answer_at_most_once_in_a_hundred)
{
    const int sets = 400;
    int answers = 0;
    for (const int method : {METHOD_SHEETS, METHOD_RIGID, METHOD_AFFINE, METHOD_SIMILARITY})
        for (int seed = 0; seed < sets; ++seed)
        {
            Trial trial(seed + sets * method);
            trial.addWrong(5 + seed % 15);
            answers += !trial.find(method)->empty();
        }
    EXPECT_LE(answers, 4 * sets / 100);
}

TEST(Svmcv_FewMatches, four_right_of_seven_give_a_similarity)
{
    expectRight([](Trial& trial) {
        const Rect2d cell(0, 0, 120, 120);
        const Matx33d truth = trial.drawMap(METHOD_SIMILARITY, cell);
        const Points spots = trial.draw(4, shrunk(cell, 30));
        trial.addWrong(3, cell);
        trial.addMapped(spots, truth, 0.55);
        return trial.findsMap(METHOD_SIMILARITY, truth, spots, 2);
    });
}

TEST(Svmcv_FewMatches, seven_right_points_give_a_pose)
{
    // Seven points leave some poses unsure by more than the bound.
    expectRight(
        [](Trial& trial) {
            const Vec3d centre(0, 0, 4);
            trial.rotate(Vec3d(trial.rng.gaussian(0.1), CV_PI / 6, 0));
            trial.t = centre - trial.R * centre;
            for (const Point2d& point : trial.draw(7, boxAround(centreOf(FRAME), 500, 500)))
                trial.addSeen(point, trial.rng.uniform(3., 5.), 0.5);
            return trial.findsPose(10);
        },
        SEEDS / 10);
}

TEST(Svmcv_Noise, may_be_a_twentieth_of_a_small_object)
{
    for (const int method : MATRIX_METHODS)
        expectRight([=](Trial& trial) {
            const Rect2d object(0, 0, 64, 64);
            const Matx33d truth = trial.drawMap(method, object);
            trial.addMapped(trial.draw(30, object), truth, 3);
            return trial.findsMap(method, truth, trial.sources, 6);
        });
}

TEST(Svmcv_Noise, of_3_px_loses_no_stereo_matches_at_any_count)
{
    for (const int count : {19, 20, 30})
        expectRight([=](Trial& trial) {
            for (const Point2d& point : trial.draw(count, Rect2d(0, 0, 1000, 750)))
                trial.add(point, point - Point2d(trial.rng.uniform(15., 150.), 0), 0, 3);
            trial.find(METHOD_SHEETS);
            return trial.shareKept(0, count) >= 0.85;
        });
}

TEST(Svmcv_Noise, is_not_that_of_rounding_where_targets_are_squares_of_a_board)
{
    for (const Size& board : {Size(3, 3), Size(9, 6)})
        expectRight([=](Trial& trial) {
            const double side = 400. / board.width;
            const Matx33d toImage =
                trial.drawMap(METHOD_HOMOGRAPHY) * Matx33d::diag(Vec3d(side, side, 1));
            std::vector<uchar> right;
            for (int i = 0; i < board.area(); ++i)
            {
                const Point square(i % board.width, i / board.width);
                right.push_back(i % 7 != 3 || board.area() < 20);
                const Point2d seen = project(toImage, square + Point(1 - right.back(), 0));
                trial.add(Point(seen + gaussianStep(trial.rng, 0.3)), square, 0, 0);
            }
            trial.find(METHOD_HOMOGRAPHY);
            return trial.mask == right;
        });
}

TEST(Svmcv_Noise, of_rounding_does_not_hide_a_creep)
{
    expectRight([](Trial& trial) {
        const Matx33d truth = translation(Point2d(0.25, -0.25));
        for (const Point2d& point : trial.draw(400, FRAME))
            trial.add(Point(point), Point(project(truth, point)), 0, 0);
        return trial.findsMap(METHOD_SIMILARITY, truth, trial.sources, 0.2);
    });
}

TEST(Svmcv_Noise, may_be_0_in_a_view_of_under_a_degree)
{
    for (const double focal : {11000, 20000})
        expectRight([=](Trial& trial) {
            trial.K = Matx33d(focal, 0, 640, 0, focal, 480, 0, 0, 1);
            trial.t = gaussianVector(trial.rng, 0.025);
            for (const Point2d& point : trial.draw(25, boxAround(centreOf(FRAME), 140, 140)))
                trial.addSeen(point, trial.rng.uniform(0.99, 1.01), 0);
            return trial.findsPose(5);
        });
}

TEST(Svmcv_Spread, points_on_two_rows_fix_a_map)
{
    for (const int method : {METHOD_HOMOGRAPHY, METHOD_AFFINE})
        expectRight([=](Trial& trial) {
            const Matx33d truth = trial.drawMap(method);
            Points points = trial.draw(1000, FRAME);
            for (Point2d& point : points)
                point.y = point.y < 480 ? 192 : 768;
            trial.addMapped(points, truth, 0.5);
            trial.addWrong(250);
            return trial.findsMap(method, truth, points, 3);
        });
}

TEST(Svmcv_Spread, a_plane_at_a_steep_angle_is_found)
{
    expectRight([](Trial& trial) {
        const Matx33d truth =
            trial.drawMap(METHOD_HOMOGRAPHY) * Matx33d(0.1, 0, 600, 0, 1, 0, 0, 0, 1);
        const Points points = trial.draw(100, shrunk(FRAME, 200));
        trial.addMapped(points, truth, 1);
        trial.addWrong(10);
        return trial.findsMap(METHOD_HOMOGRAPHY, truth, points, 3);
    });
}

TEST(Svmcv_Choice, a_camera_before_a_skyline_moves)
{
    for (const Vec3d& t : {Vec3d(-0.5, 0, 0), Vec3d(0, 0, -0.5)})
        expectRight([=](Trial& trial) {
            trial.t = t;
            for (const Point2d& point : trial.draw(400, FRAME))
            {
                const double height = point.y / FRAME.height, ground = 2.2 / (height - 0.55);
                trial.addSeen(point, (height < 0.65 ? 1500 : ground) * trial.rng.uniform(0.8, 1.2),
                              0.4);
            }
            trial.addWrong(80);
            return trial.findsPose(5);
        });
}

TEST(Svmcv_Choice, a_camera_before_compact_movers_stands_still_and_keeps_none_of_them)
{
    expectRight([](Trial& trial) {
        trial.addMapped(trial.draw(600, FRAME), Matx33d::eye(), 0.3);
        trial.addMapped(trial.draw(100, Rect2d(100, 100, 150, 150)), translation(Point2d(60, 5)),
                        0.3);
        trial.addMapped(trial.draw(100, Rect2d(900, 600, 150, 150)), translation(Point2d(-20, 70)),
                        0.3);
        return trial.findPose()->getGeometry() == GEOMETRY_ROTATION &&
               trial.shareKept(0, 600) > 0.95 && trial.shareKept(600, 800) == 0;
    });
}

TEST(Svmcv_Choice, one_patch_among_outliers_shows_no_depth)
{
    expectRight([](Trial& trial) {
        trial.addMapped(trial.draw(12, Rect2d(300, 300, 80, 60)), translation(Point2d(400, 300)),
                        0.5);
        trial.addWrong(300);
        return trial.findPose()->getGeometry() != GEOMETRY_GENERAL;
    });
}

TEST(Svmcv_Choice, a_few_things_before_a_slanted_wall_tell_its_two_poses_apart)
{
    // Their parallax is a few times the noise, so the false pose sometimes fits as well.
    expectRight(
        [](Trial& trial) {
            trial.K = Matx33d(520, 0, 320, 0, 520, 240, 0, 0, 1);
            trial.rotate(gaussianVector(trial.rng, 0.05));
            trial.t = -(trial.R * (Vec3d(0, 0, 1.4) + gaussianVector(trial.rng, 0.15)));
            for (const Point2d& point : trial.draw(40, Rect2d(220, 130, 200, 140)))
            {
                const double wall = 6 / (1 + (point.x - 320) / 520);
                trial.addSeen(point,
                              wall * (trial.sources.size() < 6 ? trial.rng.uniform(0.65, 0.85) : 1),
                              1);
            }
            return trial.findsPose(20);
        },
        SEEDS / 5);
}

TEST(Svmcv_Choice, a_pan_with_a_rough_focal_length_is_a_rotation)
{
    for (const double factor : {1.01, 0.97})
        expectRight([=](Trial& trial) {
            trial.rotate(Vec3d(0, trial.rng.uniform(0.1, 0.26), 0));
            for (const Point2d& point : trial.draw(500, FRAME))
                trial.addSeen(point, 1, 0.2);
            trial.K = CAMERA * Matx33d::diag(Vec3d(factor, factor, 1));
            return trial.findPose()->getGeometry() == GEOMETRY_ROTATION;
        });
}

TEST(Svmcv_Choice, corners_matched_to_others_of_their_row_show_no_depth)
{
    expectRight([](Trial& trial) {
        trial.rotate(gaussianVector(trial.rng, 0.1));
        const Matx33d pan = trial.K * trial.R * trial.K.inv();
        trial.addMapped(trial.draw(400, FRAME), pan, 0.3);
        for (const Point2d& corner : trial.draw(40, FRAME))
        {
            // The twin is mostly found in image 1 too, where it gets some other match.
            const Point2d twin = corner + Point2d(trial.rng.uniform(-300., 300.), 0);
            trial.add(corner, project(pan, twin), 0, 0.3);
            if (trial.rng.uniform(0., 1.) < 0.7)
                trial.add(twin, evenPoint(trial.rng, FRAME), 0.3, 0);
        }
        return trial.findPose()->getGeometry() == GEOMETRY_ROTATION;
    });
}

TEST(Svmcv_Choice, a_short_baseline_gives_its_pose_in_normalised_coordinates_as_in_pixels)
{
    expectRight([](Trial& trial) {
        trial.rotate(gaussianVector(trial.rng, 0.02));
        trial.t = normalize(gaussianVector(trial.rng, 1)) * 0.3;
        for (const Point2d& point : trial.draw(30, FRAME))
            trial.addSeen(point, 10 + 2.5 * std::sin(point.x / 256) * std::cos(point.y / 240), 0.3);
        trial.addWrong(6);
        const bool inPixels = trial.findsPose(5);
        perspectiveTransform(trial.sources, trial.sources, CAMERA.inv());
        perspectiveTransform(trial.targets, trial.targets, CAMERA.inv());
        trial.K = Matx33d::eye();
        return trial.findsPose(5) || !inPixels;
    });
}

TEST(Svmcv_Choice, dense_matches_of_a_rough_scene_are_kept)
{
    Trial trial(0);
    trial.t = Vec3d(-0.5, 0, 0);
    for (const Point2d& point : trial.draw(50000, FRAME))
        trial.addSeen(point, trial.rng.uniform(5., 20.), 0.3);
    EXPECT_TRUE(trial.findsPose(1));
    EXPECT_GT(trial.shareKept(0, 50000), 0.95);
}

} // namespace
} // namespace opencv_test
