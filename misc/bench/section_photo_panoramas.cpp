// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "photo_tables.hpp"

#include "opencv2/opencv_modules.hpp"

#ifdef HAVE_OPENCV_STITCHING

#include "opencv2/imgcodecs.hpp"
#include "opencv2/stitching.hpp"
#include "opencv2/svmcv/stitching.hpp"

namespace svmcv_test {
namespace {

//! A panorama is drawn only if its focal length, in image widths, is sane: others take gigabytes.
const double LEAST_FOCAL = 0.2, MOST_FOCAL = 20;

struct Stitching
{
    int linked = 0; //!< 0 if the stitcher fails.
    double focal = 0, matchingMs = 0;
};

//! With ORB, this is the stitcher's default.
Ptr<Feature2D> finderNamed(const std::string& detector)
{
    return detector == "orb" ? Ptr<Feature2D>(ORB::create()) : Ptr<Feature2D>(SIFT::create());
}

Stitching stitch(const Bench& bench, const std::vector<Mat>& images, const std::string& detector,
                 const Ptr<detail::FeaturesMatcher>& matcher, const std::string& name)
{
    Stitching result;
    std::vector<detail::ImageFeatures> features;
    detail::computeImageFeatures(finderNamed(detector), images, features);
    result.matchingMs = bench.bestTimes({[&] {
        std::vector<detail::MatchesInfo> matches;
        (*matcher)(features, matches);
    }})[0];

    setRNGSeed(0);
    const Ptr<Stitcher> stitcher = Stitcher::create();
    stitcher->setFeaturesFinder(finderNamed(detector));
    stitcher->setFeaturesMatcher(matcher);
    if (stitcher->estimateTransform(images) != Stitcher::OK)
        return result;
    result.linked = static_cast<int>(stitcher->component().size());
    for (const detail::CameraParams& camera : stitcher->cameras())
        result.focal += camera.focal / stitcher->workScale() / result.linked;
    const double widths = result.focal / images[0].cols;
    Mat panorama;
    if (!bench.photos.picturesFolder.empty() && widths > LEAST_FOCAL && widths < MOST_FOCAL &&
        stitcher->composePanorama(panorama) == Stitcher::OK)
        writePicture(bench, name, panorama);
    return result;
}

Cells cellsOf(Cells names, const Stitching& ours, const Stitching& theirs)
{
    const auto focalOf = [](const Stitching& one) {
        return one.focal > 0 ? format("%.0f", one.focal) : "";
    };
    names.insert(names.end(),
                 {std::to_string(ours.linked), std::to_string(theirs.linked), focalOf(ours),
                  focalOf(theirs), figure(ours.matchingMs), figure(theirs.matchingMs),
                  format("%.3f", ours.matchingMs / theirs.matchingMs)});
    return names;
}

void addRows(const Bench& bench, const std::string& detector, Table& table)
{
    Stitching sums[2];
    size_t allImages = 0;
    for (const ImageSet& set : panoramaSets(bench.photos.folder))
    {
        if (!bench.photos.includesScene(set.scene))
            continue;
        std::vector<Mat> images;
        images.reserve(set.paths.size());
        for (const std::string& path : set.paths)
            images.push_back(imread(path));
        const std::string name = "panoramas-" + detector + "-" + set.scene;
        const Stitching results[2] = {
            stitch(bench, images, detector, svmcv::createStitchingMatcher(), name + "-svmcv"),
            stitch(bench, images, detector, Stitcher::create()->featuresMatcher(),
                   name + "-opencv")};
        table.rows.push_back(
            cellsOf({detector, set.scene, std::to_string(images.size())}, results[0], results[1]));
        allImages += images.size();
        for (int i = 0; i < 2; ++i)
        {
            sums[i].linked += results[i].linked;
            sums[i].matchingMs += results[i].matchingMs;
        }
    }
    if (allImages > 0)
        table.rows.push_back(
            cellsOf({detector, "all", std::to_string(allImages)}, sums[0], sums[1]));
}

void run(Bench& bench)
{
    Table table{"panoramas",
                "cv::Stitcher with createStitchingMatcher(), and with its own matcher",
                {{"features", "set", "images", "linked", "by OpenCV", "focal, px", "by OpenCV",
                  "matching, ms", "by OpenCV", "ratio"}}};
    for (const std::string& detector : bench.photos.detectorsAmong({"orb", "sift"}))
        addRows(bench, detector, table);
    bench.report(table);
}

const bool registered = addPhotoSection("panoramas", "cv::Stitcher with either matcher", run);

} // namespace
} // namespace svmcv_test

#endif
