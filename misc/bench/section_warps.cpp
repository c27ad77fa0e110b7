// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "opencv2/opencv_modules.hpp"
#ifdef HAVE_OPENCV_STITCHING
#include "opencv2/stitching.hpp"
#include "opencv2/svmcv/stitching.hpp"
#endif

// The sections on planes/, parallax/ and panoramas/. doc/results.md defines the scores.

namespace svmcv_test {
namespace {

const int PLANE_GRID = 16;        // px
const double PLANE_AUC_LIMIT = 5; // px

//! The mean distance from the truth over a grid of image 1, where that lands in image 2.
double planeError(const Case& input, const Result& result)
{
    if (result.H.empty())
        return HUGE_VAL;
    std::vector<double> errors;
    for (Point point; point.y < input.size1.height; point.y += PLANE_GRID)
        for (point.x = 0; point.x < input.size1.width; point.x += PLANE_GRID)
            if (input.isInImage2(project(input.H, point)))
                errors.push_back(norm(project(result.H, point) - project(input.H, point)));
    return meanOf(errors);
}

void measurePlanes(const Bench& bench)
{
    Comparison planes(
        "planes", "Homographies",
        {"filter-h", "match-h", "match-h+align", "points-h", "magsac-h", "ransac-h", "images-h"});
    planes.detectors = {"sift", "orb"};
    planes.poolsDetectors = true;
    Comparison times = planes;
    planes.columns = {"AUC", "set aside", "blunders", "no matrix"};
    planes.score = [](const Case& input, const Result& result) {
        return scoreError(input, !result.H.empty(), planeError(input, result), PLANE_AUC_LIMIT);
    };
    planes.loss = planeError;
    planes.lossCap = BLUNDER * PLANE_AUC_LIMIT;
    planes.run(bench, photoPairs(bench.folder, "planes"));

    times.name = "planes-time";
    times.title = "The time that a matrix adds to the default method";
    times.methods = {"filter-sheets", "filter-h", "filter-affine", "filter-similarity"};
    times.referenceColumn = "of filter-sheets";
    times.references = {"filter-sheets"};
    // Runs this short take turns badly: the first pays for cold caches.
    Bench warm = bench;
    warm.repeats = std::max(bench.repeats, 3);
    if (bench.methods.empty())
        times.run(warm, photoPairs(bench.folder, "planes"));
}

const int OVERLAP_MARGIN = 10; // px
const int NCC_WINDOW = 7;      // px
const double NCC_NOISE = 4;    // A variance of grey levels, added to both images'.
const double NCC_TEXTURE = 25; // The least variance of a window that counts.
const double TEAR = 5;         // px between the places of neighbouring pixels

//! For each pixel of image 1, its place in image 2. Without a result, image 2 stays where it is.
Mat2f mapOfResult(const Case& input, const Result& result)
{
    if (!result.views)
        return mapOf(warpOf(result.H.empty() ? Matx33d::eye() : Matx33d(result.H)), input.size1);
    Mat2f map;
    result.views->buildMap(input.size1, map);
    return map;
}

Mat pulledImage2(const Case& input, const Result& result)
{
    Mat image;
    remap(readGrey(input.path2), image, mapOfResult(input, result), noArray(), INTER_LINEAR);
    return image;
}

//! The images are compared where MAGSAC's homography has them overlap.
double meanNcc(const Case& input, const Result& result)
{
    const Mat H = runMethod("magsac-h4", input).H;
    require(!H.empty(), "the images of '" + input.family + "' do not overlap");
    Mat overlap, spread;
    warpPerspective(Mat1b(input.size2, 255), overlap, H, input.size1,
                    INTER_NEAREST | WARP_INVERSE_MAP);
    erode(overlap, overlap, Mat(), Point(-1, -1), OVERLAP_MARGIN);

    const auto windowMean = [](const Mat& image) {
        Mat means;
        blur(image, means, Size(NCC_WINDOW, NCC_WINDOW));
        return means;
    };
    const auto covariance = [&](const Mat& a, const Mat& b) -> Mat {
        return windowMean(a.mul(b)) - windowMean(a).mul(windowMean(b));
    };
    const Mat1f image1 = readGrey(input.path1), image2 = pulledImage2(input, result);
    const Mat variance1 = covariance(image1, image1);
    sqrt((variance1 + NCC_NOISE).mul(covariance(image2, image2) + NCC_NOISE), spread);
    return mean(covariance(image1, image2) / spread, overlap & (variance1 > NCC_TEXTURE))[0];
}

Row scoreWarp(const Case& input, const Result& result)
{
    const Mat_<Point2f> map = mapOfResult(input, result);
    bool tears = false, upright = false, mirrored = false;
    for (int y = 0; y + 1 < map.rows; ++y)
        for (int x = 0; x + 1 < map.cols; ++x)
        {
            const Point2d here = map(y, x), right = map(y, x + 1), below = map(y + 1, x);
            if (!input.isInImage2(here) || !input.isInImage2(right) || !input.isInImage2(below))
                continue;
            tears = tears || norm(right - here) > TEAR || norm(below - here) > TEAR;
            ((right - here).cross(below - here) > 0 ? upright : mirrored) = true;
        }
    const Cell ncc = average(meanNcc(input, result), 3);
    return {ncc, onlyIf(isSetAside(input.family), ncc), total(tears), total(upright && mirrored)};
}

//! Image 1 in magenta and the pulled image 2 in green: grey where they agree.
Mat drawOverlay(const Case& input, const Result& result)
{
    const Mat image1 = readGrey(input.path1);
    Mat overlay;
    merge(std::vector<Mat>{image1, pulledImage2(input, result), image1}, overlay);
    return overlay;
}

void measureParallax(const Bench& bench)
{
    Comparison warps("parallax", "Warps for stitching",
                     {"match-sheets+align+seamless", "match-sheets+seamless",
                      "filter-sheets+align+seamless", "filter-sheets+seamless",
                      "filter-sheets+refine", "magsac-h4", "images-sheets+seamless"});
    warps.detectors = {"sift"};
    warps.columns = {"NCC", "set aside", "tears", "folds"};
    warps.score = scoreWarp;
    warps.lossName = "1 - NCC";
    warps.loss = [](const Case& input, const Result& result) { return 1 - meanNcc(input, result); };
    warps.draw = drawOverlay;
    warps.run(bench, photoPairs(bench.folder, "parallax"));
}

#ifdef HAVE_OPENCV_STITCHING
//! A panorama is drawn only if its focal length, in image widths, is sane: others take gigabytes.
const double LEAST_FOCAL = 0.2, MOST_FOCAL = 20;

struct Stitching
{
    double linked, focal, matchingMs; //!< None is linked if the stitcher fails.
};

Stitching stitch(const Bench& bench, const std::vector<Mat>& images, const std::string& detector,
                 const Ptr<detail::FeaturesMatcher>& matcher, const std::string& name)
{
    const Ptr<Stitcher> stitcher = Stitcher::create(); // By default it uses ORB.
    if (detector == "sift")
        stitcher->setFeaturesFinder(SIFT::create());
    stitcher->setFeaturesMatcher(matcher);
    std::vector<detail::ImageFeatures> features;
    detail::computeImageFeatures(stitcher->featuresFinder(), images, features);
    const double ms = bench.bestTimes({[&] {
        std::vector<detail::MatchesInfo> matches;
        (*matcher)(features, matches);
    }})[0];

    setRNGSeed(0);
    if (stitcher->estimateTransform(images) != Stitcher::OK)
        return {0, 0, ms};
    Stitching result = {static_cast<double>(stitcher->component().size()), 0, ms};
    for (const detail::CameraParams& camera : stitcher->cameras())
        result.focal += camera.focal / stitcher->workScale() / result.linked;
    const double widths = result.focal / images[0].cols;
    Mat panorama;
    if (!bench.picturesFolder.empty() && widths > LEAST_FOCAL && widths < MOST_FOCAL &&
        stitcher->composePanorama(panorama) == Stitcher::OK)
        bench.writePicture(name, panorama);
    return result;
}

void measurePanoramas(const Bench& bench)
{
    Table table("panoramas", "cv::Stitcher with createStitchingMatcher(), and with its own matcher",
                {"features", "set", "images", "linked", "by OpenCV", "focal, px", "by OpenCV",
                 "matching, ms", "by OpenCV", "ratio"});
    for (const char* detector : {"orb", "sift"})
    {
        std::vector<Row> overall;
        for (const auto& set : photosByScene(bench.folder, "panoramas"))
        {
            if (!bench.includes(detector, set.first))
                continue;
            std::vector<Mat> images;
            for (const std::string& path : set.second)
                images.push_back(imread(path));
            const std::string name = format("panoramas-%s-%s-", detector, set.first.c_str());
            const Stitching ours =
                stitch(bench, images, detector, svmcv::createStitchingMatcher(), name + "svmcv");
            const Stitching theirs = stitch(bench, images, detector,
                                            Stitcher::create()->featuresMatcher(), name + "opencv");
            const auto rowOf = [&](const std::string& label, bool withFocal) {
                return joined({detector, label, total(images.size()), total(ours.linked),
                               total(theirs.linked)},
                              {onlyIf(withFocal && ours.focal > 0, average(ours.focal, 0)),
                               onlyIf(withFocal && theirs.focal > 0, average(theirs.focal, 0)),
                               total(ours.matchingMs), total(theirs.matchingMs),
                               ratio(ours.matchingMs, theirs.matchingMs, 3)});
            };
            table.add(rowOf(set.first, true));
            overall.push_back(rowOf("all", false));
        }
        for (const Row& row : overall)
            table.add(row);
    }
    bench.report(table);
}

const bool hasStitcher =
    addSection("panoramas", "cv::Stitcher with either matcher", {measurePanoramas}, PHOTOGRAPHS);
#endif

const bool registered =
    addSection("planes", "Homographies beside findHomography's", {measurePlanes}, PHOTOGRAPHS) &&
    addSection("parallax", "How well warps fit, and if they tear", {measureParallax}, PHOTOGRAPHS);

} // namespace
} // namespace svmcv_test
