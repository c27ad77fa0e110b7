// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../src/base/numeric.hpp"

#include "opencv2/core/utils/filesystem.hpp"
#include "opencv2/svmcv/stitching.hpp"
#ifdef HAVE_OPENCV_STITCHING
#include "opencv2/stitching.hpp"
#endif

// matchImages on registration/ and on unrelated images, and its time beside the detectors'. The
// sections pose, planes and parallax have its accuracy there. doc/images.md defines the scores.

namespace svmcv_test {
namespace {

//! A result is right up to the larger of these pixels and this many times the least error.
const double RIGHT_ERROR = 5, RIGHT_FACTOR = 2, WRONG_FACTOR = 3;
const int UNRELATED_PAIRS = 1000;

double detectionMs(const Bench& bench, Feature2D& detector, const Mat& image)
{
    std::vector<KeyPoint> keypoints;
    Mat descriptors;
    return bench.bestTimes(
        {[&] { detector.detectAndCompute(image, noArray(), keypoints, descriptors); }})[0];
}

//! Of the SIFT that the other sections match, in both images. Each is timed once.
double siftMs(const Bench& bench, const Case& pair)
{
    static std::map<std::string, double> times;
    for (const std::string& path : {pair.path1, pair.path2})
        if (times.count(path) == 0)
            times[path] = detectionMs(bench, *SIFT::create(4000, 3, 0.02), readGrey(path));
    return times[pair.path1] + times[pair.path2];
}

//! Starts from 60 matches of the homography among the landmarks, all 3 px off, with 1 px of noise.
Ptr<svmcv::CorrespondenceViews> alignFrom(const Mat& H, const Rect2d& box, const Case& pair)
{
    RNG rng(1);
    std::vector<Point2d> from, to;
    for (const Point2d step = randomStep(rng, 3, 3); from.size() < 60;)
    {
        from.push_back(evenPoint(rng, box));
        to.push_back(project(H, from.back()) + step + gaussianStep(rng, 1));
    }
    const auto filter = svmcv::CorrespondenceViewFilter::create(svmcv::METHOD_HOMOGRAPHY);
    return filter->align(readGrey(pair.path1), readGrey(pair.path2),
                         filter->filter(from, to, noArray()));
}

void measureRegistration(const Bench& bench)
{
    Table table("registration", "matchImages and align with METHOD_HOMOGRAPHY on registration/",
                {"family", "right", "wrong", "right, set aside", "wrong, set aside", "ms",
                 "align confirms", "and is right"});
    std::vector<Row> rows;
    std::vector<String> files;
    glob(utils::fs::join(bench.folder, "registration/*.csv"), files, true);
    for (const std::string& file : files)
    {
        const std::string folder = utils::fs::getParent(file);
        const std::string family = folder.substr(utils::fs::getParent(folder).size() + 1);
        if (!bench.includes("sift", family))
            continue;
        std::vector<Point2f> from, to;
        for (const Names& row : readCsv(file, 4))
        {
            from.emplace_back(std::stof(row[0]), std::stof(row[1]));
            to.emplace_back(std::stof(row[2]), std::stof(row[3]));
        }
        const auto errorOf = [&](const Mat& H) {
            std::vector<double> errors;
            for (size_t i = 0; i < from.size() && !H.empty(); ++i)
                errors.push_back(norm(project(H, from[i]) - Point2d(to[i])));
            return errors.empty() ? NAN : svmcv::median(errors);
        };
        Case pair;
        pair.path1 = file.substr(0, file.rfind('.')) + ".1.jpg";
        pair.path2 = file.substr(0, file.rfind('.')) + ".2.jpg";
        const Result result = bench.run({"images-h"}, pair)[0];
        const Mat truth = findHomography(from, to);
        const auto aligned = alignFrom(truth, boundingRect(from), pair);
        const double error = errorOf(result.H), least = errorOf(truth);
        const double bound = std::max(RIGHT_ERROR, RIGHT_FACTOR * least);
        const Cell right = countOf(error <= bound, 1);
        const Cell wrong = total(error > std::max(WRONG_PIXELS, WRONG_FACTOR * least));
        const bool aside = std::stoi(file.substr(folder.size() + 1)) % 3 == 0;
        rows.push_back({right, wrong, onlyIf(aside, right), onlyIf(aside, wrong),
                        average(result.ms), total(aligned->isAligned()),
                        total(aligned->isAligned() && errorOf(aligned->getHomography()) <= bound)});
        table.add(joined({family}, rows.back()));
    }
    for (const Row& row : rows)
        table.add(joined({"all"}, row));
    bench.report(table);
}

//! Random images of two scenes of pose/, or of two families of registration/.
std::vector<Case> unrelatedPairs(const Bench& bench, const std::string& part)
{
    Names scenes, paths;
    for (const auto& scene : photosByScene(bench.folder, part))
        if (bench.includes("sift", scene.first))
        {
            paths.insert(paths.end(), scene.second.begin(), scene.second.end());
            scenes.resize(paths.size(), scene.first == "pet" ? "mr" : scene.first); // all heads
        }
    const bool varied = std::set<std::string>(scenes.begin(), scenes.end()).size() > 1;
    std::vector<Case> pairs;
    for (RNG rng(1); varied && pairs.size() < UNRELATED_PAIRS / 2;)
    {
        const unsigned first = rng.next() % paths.size(), second = rng.next() % paths.size();
        if (scenes[first] == scenes[second])
            continue;
        pairs.emplace_back();
        pairs.back().path1 = paths[first];
        pairs.back().path2 = paths[second];
    }
    return pairs;
}

void measureTimes(const Bench& bench)
{
    Table table(
        "images-time", "matchImages, and its time as a share of SIFT's detection",
        {"pairs", "count", "with matches", "median ms", "median share", "largest share", "over 1"});
    const auto add = [&](const char* name, const char* method, const std::vector<Case>& pairs) {
        std::vector<double> times, shares;
        int matched = 0, slower = 0;
        for (const Case& pair : pairs)
        {
            if (!pair.family.empty() && !bench.includes("sift", pair.family))
                continue;
            const Result result = bench.run({method}, pair)[0];
            matched += !result.views->empty();
            times.push_back(result.ms);
            shares.push_back(result.ms / siftMs(bench, pair));
            slower += shares.back() > 1;
        }
        if (!times.empty())
            table.add({name, times.size(), matched, svmcv::median(times), svmcv::median(shares),
                       *std::max_element(shares.begin(), shares.end()), slower});
    };
    add("pose", "images-e", photoPairs(bench.folder, "pose"));
    add("unrelated photographs", "images-sheets", unrelatedPairs(bench, "pose"));
    add("unrelated, across sensors", "images-h", unrelatedPairs(bench, "registration"));
    bench.report(table);
}

void measureDetectors(const Bench& bench)
{
    Table table("detectors", "4,000 features (AKAZE: all) on panoramas/, alone and in cv::Stitcher",
                {"features", "detection, ms a megapixel", "linked", "estimateTransform, ms"});
    for (const std::string name : {"channels", "sift", "orb", "akaze"})
        for (const auto& set : photosByScene(bench.folder, "panoramas"))
        {
            const Ptr<Feature2D> own = svmcv::ChannelFeatures::create(4000);
            const Ptr<Feature2D> detector = name == "channels" ? own : createDetector(name, 4000);
            std::vector<Mat> images;
            for (const std::string& path : set.second)
                images.push_back(readGrey(path));
            const double alone = detectionMs(bench, *detector, images[0]);
            Row row = {name, ratio(1e6 * alone, images[0].total())};
#ifdef HAVE_OPENCV_STITCHING
            const Ptr<Stitcher> stitcher = Stitcher::create();
            stitcher->setFeaturesFinder(detector);
            stitcher->setFeaturesMatcher(svmcv::createStitchingMatcher());
            bool done = false;
            const double ms = bench.bestTimes(
                {[&] { done = stitcher->estimateTransform(images) == Stitcher::OK; }})[0];
            row = joined(
                row, {countOf(done ? stitcher->component().size() : 0, images.size()), total(ms)});
#endif
            row.resize(4);
            table.add(row);
        }
    bench.report(table);
}

const bool registered =
    addSection("registration", "matchImages across sensors", {measureRegistration}, PHOTOGRAPHS) &&
    addSection("images", "matchImages beside SIFT's time, and on unrelated images", {measureTimes},
               PHOTOGRAPHS) &&
    addSection("detectors", "ChannelFeatures and its peers, also in cv::Stitcher",
               {measureDetectors}, PHOTOGRAPHS);

} // namespace
} // namespace svmcv_test
