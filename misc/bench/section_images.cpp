// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "opencv2/core/utils/filesystem.hpp"

// matchImages on registration/ and on unrelated images, and its time beside the detectors'. The
// sections pose, planes and parallax have its accuracy there. doc/images.md defines the scores.

namespace svmcv_test {
namespace {

//! A result is right up to the larger of these pixels and this many times the least error.
const double RIGHT_ERROR = 5, RIGHT_FACTOR = 2, WRONG_FACTOR = 3;

const int UNRELATED_PAIRS = 1000;

double medianOf(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values.empty() ? NAN : values[values.size() / 2];
}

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

void measureRegistration(const Bench& bench)
{
    Table table("registration", "matchImages with METHOD_HOMOGRAPHY on registration/",
                {"family", "right", "wrong", "right, set aside", "wrong, set aside", "ms"});
    std::vector<Row> rows;
    std::vector<String> files;
    glob(utils::fs::join(bench.folder, "registration/*.csv"), files, true);
    for (const std::string& file : files)
    {
        const std::string folder = utils::fs::getParent(file);
        const std::string family = folder.substr(utils::fs::getParent(folder).size() + 1);
        if (!bench.includes("sift", family))
            continue;
        std::vector<Point2d> from, to;
        for (const Names& row : readCsv(file, 4))
        {
            from.emplace_back(std::stod(row[0]), std::stod(row[1]));
            to.emplace_back(std::stod(row[2]), std::stod(row[3]));
        }
        const auto errorOf = [&](const Mat& H) {
            std::vector<double> errors;
            for (size_t i = 0; i < from.size() && !H.empty(); ++i)
                errors.push_back(norm(project(H, from[i]) - to[i]));
            return medianOf(errors);
        };
        Case pair;
        pair.path1 = file.substr(0, file.rfind('.')) + ".1.jpg";
        pair.path2 = file.substr(0, file.rfind('.')) + ".2.jpg";
        const Result result = bench.run({"images-h"}, pair)[0];
        const double error = errorOf(result.H), least = errorOf(findHomography(from, to));
        const Cell right = countOf(error <= std::max(RIGHT_ERROR, RIGHT_FACTOR * least), 1);
        const Cell wrong = total(error > std::max(WRONG_PIXELS, WRONG_FACTOR * least));
        const bool aside = std::stoi(file.substr(folder.size() + 1)) % 3 == 0;
        rows.push_back(
            {right, wrong, onlyIf(aside, right), onlyIf(aside, wrong), average(result.ms)});
        table.add(joined({family}, rows.back()));
    }
    for (const Row& row : rows)
        table.add(joined({"all"}, row));
    bench.report(table);
}

//! Random images of two scenes of pose/, or of two families of registration/.
std::vector<Case> unrelatedPairs(const Bench& bench, const std::string& part)
{
    std::vector<std::pair<std::string, std::string>> photos;
    for (const auto& scene : photosByScene(bench.folder, part))
        for (const std::string& path : scene.second)
            if (bench.includes("sift", scene.first)) // both mr and pet show heads
                photos.emplace_back(scene.first == "pet" ? "mr" : scene.first, path);
    const int count = static_cast<int>(photos.size());
    const bool varied = std::any_of(photos.begin(), photos.end(),
                                    [&](const std::pair<std::string, std::string>& photo) {
                                        return photo.first != photos[0].first;
                                    });
    std::vector<Case> pairs;
    for (RNG rng(1); varied && pairs.size() < UNRELATED_PAIRS / 2;)
    {
        const auto &first = photos[rng.uniform(0, count)], &second = photos[rng.uniform(0, count)];
        if (first.first == second.first)
            continue;
        pairs.emplace_back();
        pairs.back().path1 = first.second;
        pairs.back().path2 = second.second;
    }
    return pairs;
}

void measureTimes(const Bench& bench)
{
    Table table("images-time", "matchImages, and its time as a share of SIFT's detection",
                {"pairs", "count", "with matches", "median ms", "median share", "largest share"});
    const auto add = [&](const char* name, const char* method, const std::vector<Case>& pairs) {
        std::vector<double> times, shares;
        int matched = 0;
        for (const Case& pair : pairs)
        {
            if (!pair.family.empty() && !bench.includes("sift", pair.family))
                continue;
            const Result result = bench.run({method}, pair)[0];
            matched += !result.views->empty();
            times.push_back(result.ms);
            shares.push_back(result.ms / siftMs(bench, pair));
        }
        if (!times.empty())
            table.add({name, times.size(), matched, medianOf(times), medianOf(shares),
                       *std::max_element(shares.begin(), shares.end())});
    };
    add("pose", "images-e", photoPairs(bench.folder, "pose"));
    add("unrelated photographs", "images-sheets", unrelatedPairs(bench, "pose"));
    add("unrelated, across sensors", "images-h", unrelatedPairs(bench, "registration"));
    bench.report(table);
}

void measureDetectors(const Bench& bench)
{
    Table table("detectors", "detectAndCompute on the first image of each scene of pose/, in ms",
                {"scene", "megapixels", "ChannelFeatures", "SIFT", "ORB", "AKAZE"});
    for (const auto& scene : photosByScene(bench.folder, "pose"))
    {
        const Mat image = readGrey(scene.second[0]);
        Row row = {scene.first, static_cast<double>(image.total()) / 1e6,
                   detectionMs(bench, *svmcv::ChannelFeatures::create(), image)};
        for (const char* name : {"sift", "orb", "akaze"})
            row.push_back(detectionMs(bench, *createDetector(name, 4000), image));
        table.add(row);
    }
    bench.report(table);
}

const bool registered =
    addSection("registration", "matchImages across sensors", {measureRegistration}, PHOTOGRAPHS) &&
    addSection("images", "matchImages beside SIFT's time, and on unrelated images", {measureTimes},
               PHOTOGRAPHS) &&
    addSection("detectors", "The time of ChannelFeatures and its peers", {measureDetectors},
               PHOTOGRAPHS);

} // namespace
} // namespace svmcv_test
