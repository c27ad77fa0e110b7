// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Pairs of images whose warp is known, for align and the stitching matcher.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_IMAGE_PAIRS_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_IMAGE_PAIRS_HPP

#include "modules.hpp"
#include "warps.hpp"

#include "opencv2/imgproc.hpp"
#include "opencv2/svmcv.hpp"

namespace svmcv_test {

//! Discs and boxes of all sizes over one another, on a grain: like a photograph, it has edges,
//! corners and plain areas at every scale.
inline Mat texturedImage(int seed, Size size)
{
    RNG rng = seededRng(seed);
    Mat image(size, CV_8U, Scalar(128)), grain(size, CV_32F);
    for (int left = size.area() / 80; left > 0; --left)
    {
        const Point centre = evenPoint(rng, frameOf(size));
        const int radius = cvRound(3 / std::sqrt(rng.uniform(0.003, 1.)));
        const Scalar grey(rng.uniform(30, 225));
        if (left % 2)
            circle(image, centre, radius, grey, FILLED);
        else
            rectangle(image, Rect(centre, Size(2 * radius, radius + left % 7)), grey, FILLED);
    }
    rng.fill(grain, RNG::NORMAL, 0, 12);
    add(grain, image, grain, noArray(), CV_32F);
    GaussianBlur(grain, grain, Size(), 0.9);
    grain.convertTo(image, CV_8U);
    return image;
}

//! Image 1 shows at p what image 2 shows at warp(p).
struct WarpedImages
{
    //! Image 1 is `photo` through the warp, with less contrast. Both get noise of 2 grey levels.
    WarpedImages(const Mat& photo, const Warp& truth, Size size1, int seed = 0) : warp(truth)
    {
        Mat2f map(size1);
        for (int y = 0; y < size1.height; ++y)
            for (int x = 0; x < size1.width; ++x)
                map(y, x) = Point2f(warp(Point2d(x, y)));
        // A camera further away sees less detail.
        const Point2d centre = centreOf(frameOf(size1));
        const double scale = norm(warp(centre + Point2d(1, 0)) - warp(centre));
        Mat source;
        photo.convertTo(source, CV_32F);
        if (scale > 1.1)
            GaussianBlur(source, source, Size(), 0.5 * std::sqrt(scale * scale - 1));
        remap(source, image1, map, noArray(), INTER_LANCZOS4);
        image1 = image1 * 0.7 + 20;
        photo.convertTo(image2, CV_32F);

        RNG rng = seededRng(seed);
        for (Mat* image : {&image1, &image2})
        {
            Mat noise(image->size(), CV_32F);
            rng.fill(noise, RNG::NORMAL, 0, 2);
            Mat(*image + noise).convertTo(*image, CV_8U);
        }
    }

    //! Views of right matches that a detector misplaced by `noise` pixels of the coarser image.
    Ptr<svmcv::CorrespondenceViews> roughViews(int count, double noise, int seed = 0) const
    {
        std::vector<Point2d> points1, points2;
        roughMatches(count, noise, seed, points1, points2);
        return svmcv::findCorrespondenceViews(points1, points2);
    }

    void roughMatches(int count, double noise, int seed, std::vector<Point2d>& points1,
                      std::vector<Point2d>& points2) const
    {
        RNG rng = seededRng(seed);
        while (static_cast<int>(points1.size()) < count)
        {
            const Point2d p = evenPoint(rng, shrunk(frameOf(image1.size()), 2));
            const Point2d q = warp(p) + gaussianStep(rng, noise * coarseness(p));
            if (shrunk(frameOf(image2.size()), 2).contains(q))
            {
                points1.push_back(p);
                points2.push_back(q);
            }
        }
    }

    //! The views that the detector's features give.
    Ptr<svmcv::CorrespondenceViews> match(const svmcv::CorrespondenceViewFilter& filter,
                                          Feature2D& detector) const
    {
        std::vector<KeyPoint> keypoints1, keypoints2;
        Mat descriptors1, descriptors2;
        detector.detectAndCompute(image1, noArray(), keypoints1, descriptors1);
        detector.detectAndCompute(image2, noArray(), keypoints2, descriptors2);
        std::vector<DMatch> matches;
        return filter.match(keypoints1, descriptors1, keypoints2, descriptors2, matches);
    }

    //! Of each kept match, in pixels of the coarser image.
    std::vector<double> errorsOf(const svmcv::CorrespondenceViews& views) const
    {
        std::vector<Point2d> points1, points2;
        views.getPoints(points1, points2);
        std::vector<double> errors(points1.size());
        for (size_t i = 0; i < errors.size(); ++i)
            errors[i] = norm(warp(points1[i]) - points2[i]) / coarseness(points1[i]);
        return errors;
    }

    //! NaN for empty views.
    double rmsErrorOf(const svmcv::CorrespondenceViews& views) const
    {
        const std::vector<double> errors = errorsOf(views);
        return errors.empty() ? NAN : norm(errors) / std::sqrt(errors.size());
    }

    //! Pixels of image 2 for each pixel of the coarser image.
    double coarseness(const Point2d& p) const
    {
        const Point2d q = warp(p), dx = warp(p + Point2d(1, 0)) - q;
        return std::max(1., std::sqrt(std::abs(dx.cross(warp(p + Point2d(0, 1)) - q))));
    }

    Warp warp;
    Mat image1, image2; //!< CV_8U
};

} // namespace svmcv_test

#endif
