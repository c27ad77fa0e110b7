// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_FEATURES_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_FEATURES_HPP

#include "modules.hpp"
#include "warps.hpp"

#include "opencv2/svmcv.hpp"

namespace svmcv_test {

//! The keypoints and descriptors of two images.
struct Features
{
    std::vector<KeyPoint> keypoints1, keypoints2;
    Mat descriptors1, descriptors2;

    int normType() const { return descriptors1.depth() == CV_8U ? NORM_HAMMING : NORM_L2; }

    Ptr<svmcv::CorrespondenceViews> match(const svmcv::CorrespondenceViewFilter& filter,
                                          std::vector<DMatch>& matches) const
    {
        return filter.match(keypoints1, descriptors1, keypoints2, descriptors2, matches);
    }

    //! The two nearest descriptors of each keypoint of image 1, by brute force.
    std::vector<std::vector<DMatch>> fullSearch() const
    {
        std::vector<std::vector<DMatch>> rows;
        BFMatcher(normType()).knnMatch(descriptors1, descriptors2, rows, 2);
        return rows;
    }
};

/** Describes a scene's keypoints, so that row i of both images is alike if match i is right.

Like real descriptors, these vary in few directions, and some pairs differ more than others: by up
to `change` times the spread. At 1, about a third of the true partners are not the nearest
descriptor.
@param type CV_32F for 64 numbers, or CV_8U for 256 bits.
*/
inline Features described(const Scene& scene, int type, int seed, double change = 0.5)
{
    const int directions = 16, width = type == CV_8U ? 256 : 64;
    RNG rng = seededRng(seed);
    Mat1f basis(directions, width), first(scene.count(), directions), second(first.size());
    for (Mat1f values : {basis, first, second})
        rng.fill(values, RNG::NORMAL, 0, 1);
    for (int i = 0; i < scene.count(); ++i)
        if (scene.labels[i] >= RIGHT)
            scaleAdd(second.row(i), rng.uniform(0., change), first.row(i), second.row(i));

    const auto encode = [&](const Mat1f& looks) -> Mat {
        Mat values = looks * basis;
        if (type != CV_8U)
            return values;
        Mat1b bytes = Mat1b::zeros(values.rows, width / 8);
        for (int i = 0; i < values.rows; ++i)
            for (int bit = 0; bit < width; ++bit)
                bytes(i, bit / 8) |= static_cast<uchar>((values.at<float>(i, bit) > 0) << bit % 8);
        return bytes;
    };
    return {scene.keypoints1, scene.keypoints2, encode(first), encode(second)};
}

/** The same with 128 floats that are whole numbers from 0 to 255, as SIFT's are.

As in SIFT, the 32 main directions hold about 80% of the variance.
*/
inline Features describedLikeSift(const Scene& scene, int seed, double change = 0.5)
{
    const int width = 128;
    RNG rng = seededRng(seed);
    Mat1f first(scene.count(), width), second(first.size()), spreads(1, width);
    for (Mat1f values : {first, second})
        rng.fill(values, RNG::NORMAL, 0, 1);
    for (int k = 0; k < width; ++k)
        spreads(k * 37 % width) = 140 * std::pow(static_cast<float>(k + 4), -0.7f);
    for (int i = 0; i < scene.count(); ++i)
        if (scene.labels[i] >= RIGHT)
            scaleAdd(second.row(i), rng.uniform(0., change), first.row(i), second.row(i));

    const auto encode = [&](const Mat1f& looks) {
        Mat bytes;
        Mat(looks.mul(repeat(spreads, looks.rows, 1))).convertTo(bytes, CV_8U, 1, 64);
        return Mat1f(bytes);
    };
    return {scene.keypoints1, scene.keypoints2, encode(first), encode(second)};
}

} // namespace svmcv_test

#endif
