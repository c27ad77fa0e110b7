// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Random ordinary inputs, on which svmcv's defaults meet OpenCV with a threshold that suits the
// true noise.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_SWEEP_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_SWEEP_HPP

#include "map_scenes.hpp"
#include "pose.hpp"

namespace svmcv_test {

//! A scene whose every property is drawn at random.
struct SweepCase : Scene
{
    int method = svmcv::METHOD_RIGID;
    std::string layout, depth;
    double noise = 0; //!< in pixels, along an axis
    bool rounded = false;
};

template <typename T>
T oneOf(RNG& rng, std::initializer_list<T> choices)
{
    return choices.begin()[rng.uniform(0, static_cast<int>(choices.size()))];
}

inline double logUniform(RNG& rng, double low, double high)
{
    return std::exp(rng.uniform(std::log(low), std::log(high)));
}

inline Vec3d gaussianVector(RNG& rng, double sigma)
{
    const Point2d step = gaussianStep(rng, sigma);
    return Vec3d(step.x, step.y, rng.gaussian(sigma));
}

//! Draws a layout, and places about so many points of it in the unit square.
inline std::vector<Point2d> drawPoints(RNG& rng, int count, std::string& layout)
{
    layout = oneOf(rng, {"even", "even", "clusters", "grid", "strip", "bunches"});
    const Rect2d box(0, 0, layout == "strip" ? 0.15 : 1, 1);
    const Sampler sampler = layout == "clusters" ? clumpedIn(rng, box, 5, 0.06) : evenIn(box);
    const int side = cvCeil(std::sqrt(count));
    std::vector<Point2d> points(layout == "grid"      ? side * side
                                : layout == "bunches" ? std::max(count, 15)
                                                      : count);
    Point2d place;
    for (int i = 0; i < static_cast<int>(points.size()); ++i)
    {
        // A bunch is one corner that was found on three levels of a pyramid.
        if (layout != "bunches" || i % 3 == 0)
            place =
                layout == "grid" ? Point2d(Point(i % side, i / side)) / (side - 1) : sampler(rng);
        points[i] = place + gaussianStep(rng, layout == "bunches" ? 0.002 : 0);
    }
    return points;
}

//! Adds so many wrong matches for each right one, and shuffles.
inline void finishCase(RNG& rng, double wrongPerRight, SweepCase& sweep)
{
    const Rect2d frame = frameOf(sweep.size1);
    for (int left = static_cast<int>(sweep.count() * wrongPerRight); left > 0; --left)
    {
        const KeyPoint source(evenPoint(rng, frame), 1);
        sweep.add(source, KeyPoint(evenPoint(rng, frame), 1), WRONG);
    }
    for (int i = 0; sweep.rounded && i < sweep.count(); ++i)
    {
        sweep.keypoints1[i].pt = sweep.points1[i] = Point(sweep.points1[i]);
        sweep.keypoints2[i].pt = sweep.points2[i] = Point(sweep.points2[i]);
    }
    static_cast<Scene&>(sweep) = shuffled(sweep, rng);
}

//! A homography, an affine map or a similarity, on 6 to 1,500 right matches and 60 to 5,000 px.
inline SweepCase mapCase(int seed)
{
    RNG rng = seededRng(seed);
    SweepCase sweep;
    sweep.method =
        oneOf<int>(rng, {svmcv::METHOD_HOMOGRAPHY, svmcv::METHOD_AFFINE, svmcv::METHOD_SIMILARITY});
    const double width = logUniform(rng, 60, 5000), height = 0.75 * width;
    sweep.size1 = sweep.size2 = Size2d(width, height);
    const Vec3d motion = gaussianVector(rng, 0.15);
    Matx33d H = similarity(Point2d(), Point2d(), motion[0], std::exp(motion[1]));
    for (int k = 0; k < 4 && sweep.method != svmcv::METHOD_SIMILARITY; ++k)
        H(k / 2, k % 2) += rng.gaussian(0.1);
    for (int k = 0; k < 2 && sweep.method == svmcv::METHOD_HOMOGRAPHY; ++k)
        H(2, k) = rng.uniform(-0.35, 0.35) / (k ? height : width);
    const Point2d centre(width / 2, height / 2);
    H = translation(centre + gaussianStep(rng, 0.05 * width)) * H * translation(-centre);
    // Video frames move little.
    if (rng.uniform(0., 1.) < 0.3)
        H = Matx33d::eye() * 0.9 + H * (0.1 / H(2, 2));
    sweep.H = Mat(H);
    sweep.warp = warpOf(H);
    sweep.noise = std::min(logUniform(rng, 0.1, 4), width / 40);
    for (const Point2d& unit : drawPoints(rng, cvFloor(logUniform(rng, 6, 1500)), sweep.layout))
    {
        const Point2d p(unit.x * width, unit.y * height);
        sweep.add(KeyPoint(p, 1), KeyPoint(project(H, p) + gaussianStep(rng, sweep.noise), 1),
                  RIGHT);
    }
    sweep.rounded = rng.uniform(0., 1.) < 0.2;
    sweep.noise = std::hypot(sweep.noise, sweep.rounded ? 0.4 : 0);
    finishCase(rng, oneOf(rng, {0., 0.1, 0.4, 1., 2.}), sweep);
    return sweep;
}

//! A pose, on 7 to 1,000 right matches and with a focal length of 400 to 4,000 px.
inline SweepCase poseCase(int seed)
{
    RNG rng = seededRng(seed);
    SweepCase sweep;
    sweep.size1 = sweep.size2 = Size(1280, 960);
    const double focal = logUniform(rng, 400, 4000);
    const Matx33d K(focal, 0, 640, 0, focal, 480, 0, 0, 1);
    Matx33d R;
    Rodrigues(gaussianVector(rng, oneOf(rng, {0., 1., 5.}) * CV_PI / 180 * 1000 / focal), R);
    Vec3d t = normalize(gaussianVector(rng, 1));
    t *= logUniform(rng, 0.3, 2);
    sweep.K1 = sweep.K2 = Mat(K);
    sweep.R = Mat(R);
    sweep.t = Mat(t);
    sweep.noise = logUniform(rng, 0.1, 2);
    sweep.depth = oneOf(rng, {"thicket", "waves", "skyline"});
    for (const Point2d& unit : drawPoints(rng, cvFloor(logUniform(rng, 7, 1000)), sweep.layout))
    {
        const double depth = sweep.depth == "thicket" ? rng.uniform(6., 20.)
                             : sweep.depth == "waves"
                                 ? 10 + 3 * std::sin(5 * unit.x) * std::cos(4 * unit.y)
                             : unit.y < 0.6 ? 1000
                                            : 4 / (unit.y - 0.3);
        const Point2d p(unit.x * 1280, unit.y * 960);
        const Vec3d seen = K * (R * (K.inv() * Vec3d(p.x, p.y, 1)) * depth + t);
        const KeyPoint source(p + gaussianStep(rng, sweep.noise), 1);
        sweep.add(source,
                  KeyPoint(Point2d(seen[0], seen[1]) / seen[2] + gaussianStep(rng, sweep.noise), 1),
                  RIGHT);
    }
    sweep.rounded = rng.uniform(0., 1.) < 0.2;
    sweep.noise = std::hypot(sweep.noise, sweep.rounded ? 0.3 : 0);
    finishCase(rng, oneOf(rng, {0., 0.1, 0.4, 1.}), sweep);
    return sweep;
}

inline Ptr<svmcv::CorrespondenceViews> solve(const SweepCase& sweep)
{
    return sweep.H.empty()
               ? runWithCameras(sweep, BY_POINTS).views
               : svmcv::findCorrespondenceViews(sweep.points1, sweep.points2, sweep.method);
}

//! Whether one of svmcv and OpenCV is clearly right on a case, and the other clearly wrong.
struct SweepResult
{
    explicit SweepResult(const SweepCase& sweep)
    {
        const Ptr<svmcv::CorrespondenceViews> views = solve(sweep);
        const bool pose = sweep.H.empty();
        ours = pose ? errorOfPose(sweep, views->getRotation(), views->getTranslation())
                    : errorOfMap(sweep, views->getHomography());
        peer = pose ? peerPoseError(sweep)
                    : errorOfMap(sweep, openCvMap(sweep.method, sweep, 3.5 * sweep.noise));
        const double right = pose ? 3 : 2, wrong = pose ? 10 : 4;
        lost = ours > wrong && peer < right;
        won = peer > wrong && ours < right;
    }

    double ours, peer; //!< Errors: of a pose in degrees, and of a map in units of the noise.
    bool lost, won;

    static double errorOfMap(const SweepCase& sweep, const Mat& H)
    {
        double sum2 = 0;
        for (int i = 0; i < sweep.count() && !H.empty(); ++i)
            if (sweep.labels[i] == RIGHT)
                sum2 +=
                    std::pow(norm(project(H, sweep.points1[i]) - sweep.warp(sweep.points1[i])), 2);
        return H.empty() ? HUGE_VAL : std::sqrt(sum2 / sweep.countRight()) / sweep.noise;
    }

    static double errorOfPose(const SweepCase& sweep, const Mat& R, const Mat& t)
    {
        return t.empty() ? FAILED_POSE : poseError(sweep, R, t);
    }

    static double peerPoseError(const SweepCase& sweep, int method = USAC_MAGSAC)
    {
        Mat mask, R, t;
        const Mat E = findEssentialMat(sweep.points1, sweep.points2, sweep.K1, method, 0.999,
                                       2.5 * sweep.noise, 1000, mask);
        if (!E.empty())
            recoverPose(E.rowRange(0, 3), sweep.points1, sweep.points2, sweep.K1, R, t, 1e5, mask);
        return errorOfPose(sweep, R, t);
    }
};

} // namespace svmcv_test

#endif
