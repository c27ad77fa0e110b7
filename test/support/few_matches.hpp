// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_FEW_MATCHES_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_FEW_MATCHES_HPP

#include "modules.hpp"
#include "registration.hpp"

namespace svmcv_test {

//! The maps that a few matches may follow.
enum TrueMap
{
    TRUE_SIMILARITY,
    TRUE_AFFINE,
    TRUE_HOMOGRAPHY,
    TRUE_LENS //!< A homography, and a lens that moves the corners by a tenth.
};

//! Right matches with 1 px of noise: even, or in so many clusters of 40 px deviation.
inline Scene fewMatchesScene(int seed, int count, int clusters, TrueMap truth)
{
    SceneBuilder builder(seed, STANDARD_SIZE, STANDARD_SIZE);
    const Rect2d frame = frameOf(STANDARD_SIZE);
    const Point2d centre = centreOf(frame);
    const double scale = builder.rng.uniform(0.7, 1.);
    const double tilt = truth >= TRUE_HOMOGRAPHY ? builder.rng.uniform(0.1, 0.35) : 0;
    const double shear = truth == TRUE_AFFINE ? 0.1 : 0, lens = truth == TRUE_LENS ? 0.1 : 0;
    const Matx33d H = randomHomography(builder.rng, frame, centre, scale, tilt) *
                      Matx33d(1 + shear, shear, 0, 0, 1 - shear, 0, 0, 0, 1);
    const Warp warp = [=](const Point2d& p) {
        const Point2d ray = p - centre;
        return project(H, centre + ray / (1 + lens * ray.dot(ray) / centre.dot(centre)));
    };
    builder.addSurface(
        count, clusters ? clumpedIn(builder.rng, shrunk(frame, 100), clusters, 40) : evenIn(frame),
        warp, 1);
    return builder.finish();
}

//! The least-squares similarity or affine map.
inline Matx33d fitLinearMap(const Scene& scene, bool similar)
{
    Mat_<double> terms, targets, h;
    for (int i = 0; i < scene.count(); ++i)
    {
        const double x = scene.points1[i].x, y = scene.points1[i].y, own = similar ? 0 : 1;
        terms.push_back(
            Mat(Matx<double, 2, 6>(x, y, 1, 0, own * x, own * y, y, -x, 0, 1, -own * y, own * x)));
        targets.push_back(Mat(Matx21d(scene.points2[i].x, scene.points2[i].y)));
    }
    solve(terms, targets, h, DECOMP_SVD);
    return Matx33d(h(0) + h(4), h(1) + h(5), h(2), h(5) - h(1), h(0) - h(4), h(3), 0, 0, 1);
}

//! The refined map's rms error over the whole image, over that of the best of a similarity, an
//! affine map and a homography on the same matches. Each is a mean over the seeds. Infinite if the
//! filter refuses one.
inline double extrapolationRatio(int count, int clusters, TrueMap truth, int seeds)
{
    Vec4d errors;
    for (int seed = 0; seed < seeds; ++seed)
    {
        const Scene scene = fewMatchesScene(seed, count, clusters, truth);
        const Views views = viewsOf(scene);
        if (views->empty())
            return HUGE_VAL;
        const Views sheet = views->getSheet(1);
        std::vector<int> labels;
        sheet->getLabels(labels);
        const Scene kept = selectedIf(scene, [&](int i) { return labels[i] == 1; });
        PointVector grid, targets, mapped;
        for (int y = 10; y < scene.size1.height; y += 40)
            for (int x = 10; x < scene.size1.width; x += 40)
            {
                grid.push_back(Point(x, y));
                targets.push_back(scene.warp(Point(x, y)));
            }
        const Mat affine(fitLinearMap(kept, false)), H = findHomography(kept.points1, kept.points2);
        const Mat peers[] = {Mat(fitLinearMap(kept, true)), affine, H.empty() ? affine : H};
        for (int k = 0; k < 4; ++k)
        {
            if (k == 0)
                sheet->refine()->transform(grid, mapped);
            else
                perspectiveTransform(grid, mapped, peers[k - 1]);
            errors[k] += norm(mapped, targets);
        }
    }
    return errors[0] / std::min({errors[1], errors[2], errors[3]});
}

} // namespace svmcv_test

#endif
