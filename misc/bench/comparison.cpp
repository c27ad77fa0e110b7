// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/rigid_builder.hpp"

#include <iostream>
#include <numeric>

namespace svmcv_test {
namespace {

//! The time as a share of that of the fastest reference that ran.
Cell timeShare(double ms, const Names& references, const std::vector<Result>& results)
{
    Cell::Values times = {ms};
    for (const Result& result : results)
        if (std::count(references.begin(), references.end(), result.method) != 0)
            times.push_back(result.ms);
    return onlyIf(times.size() > 1, statistic(times, [](const Cell::Values& sums) {
                      return figure(sums[0] / *std::min_element(sums.begin() + 1, sums.end()), 3);
                  }));
}

//! Ranks first the pairs on which the first method loses most to the best, and then its worst.
std::pair<double, double> rankOf(const std::vector<double>& losses, double cap)
{
    const double own = std::min(losses[0], cap);
    return {std::min(own, *std::min_element(losses.begin(), losses.end())) - own, -losses[0]};
}

//! The case with the features of image 1, and so its matches, in another order. 0 is their own.
Case reordered(Case input, int order)
{
    if (order == 0)
        return input;
    RNG rng = seededRng(order);
    static_cast<Scene&>(input) = shuffled(input, rng);
    Features& features = input.features;
    std::vector<int> rows(features.keypoints1.size());
    std::iota(rows.begin(), rows.end(), 0);
    for (int i = 1; i < static_cast<int>(rows.size()); ++i)
        std::swap(rows[i], rows[rng.uniform(0, i + 1)]);
    features.keypoints1 = pick(features.keypoints1, rows);
    input.nearest = pick(input.nearest, rows);
    Mat descriptors;
    for (const int row : rows)
        descriptors.push_back(features.descriptors1.row(row));
    features.descriptors1 = descriptors;
    for (size_t i = 0; i < input.nearest.size(); ++i)
        input.nearest[i].queryIdx = static_cast<int>(i);
    return input;
}

} // namespace

void Comparison::run(const Bench& bench, const std::vector<Case>& pairs) const
{
    const Names& names = bench.methods.empty() ? methods : bench.methods;
    Row heading = joined(joined({"method", "pairs"}, columns), {"ms"});
    if (!referenceColumn.empty())
        heading.push_back(referenceColumn);
    Table summary(name, title, joined({"features"}, heading)), pooled = summary;
    Table scenes(name + "-scenes", name + ", by scene", joined({"features", "scene"}, heading));
    std::multimap<std::pair<double, double>, std::function<Row()>> worstRows; // Drawn when called.
    std::string firstDetector;
    for (const std::string& detector : detectors)
        for (size_t run = 0; run < pairs.size() * bench.orders; ++run)
        {
            const Case& pair = pairs[run / bench.orders];
            if (!bench.includes(detector, pair.family))
                continue;
            if (firstDetector.empty())
                firstDetector = detector;
            const Case input =
                reordered(withMatches(pair, detector), static_cast<int>(run % bench.orders));
            const Features& features = input.features;
            if (std::min(features.descriptors1.rows, features.descriptors2.rows) < minFeatures)
                continue;
            const std::vector<Result> results = bench.run(names, input);
            for (const Result& result : results)
            {
                // matchImages has its own features, so it gets one row.
                const bool own = result.method.compare(0, 7, "images-") == 0;
                if (own && detector != firstDetector)
                    continue;
                const std::string label = own ? "its own" : detector;
                Row row = joined({result.method, total(1)}, score ? score(input, result) : Row());
                row = joined(row, {average(result.ms), timeShare(result.ms, references, results)});
                summary.add(joined({label}, row));
                pooled.add(joined({"all"}, row));
                scenes.add(joined({label, pair.family}, row));
            }
            if (!loss || bench.worstCases == 0)
                continue;
            std::vector<double> losses(results.size());
            for (size_t i = 0; i < results.size(); ++i)
                losses[i] = loss(input, results[i]);
            worstRows.emplace(rankOf(losses, lossCap), [=, &bench] {
                const std::string file =
                    name + "-" + detector + "-" + pair.family + "-" + pair.name;
                const Row row =
                    joined({detector, pair.family, pair.name, results[0].inliers.count()},
                           Row(losses.begin(), losses.end()));
                return bench.picturesFolder.empty()
                           ? row
                           : joined(row, {bench.writePicture(file, draw(input, results[0]))});
            });
            if (static_cast<int>(worstRows.size()) > bench.worstCases)
                worstRows.erase(std::prev(worstRows.end()));
        }

    if (summary.rows.size() == 1)
    {
        std::cout << "\n" << name << " has no pair of those scenes and detectors.\n";
        return;
    }
    if (poolsDetectors && summary.rows.size() > pooled.rows.size())
        summary.rows.insert(summary.rows.end(), pooled.rows.begin() + 1, pooled.rows.end());
    bench.report(summary);
    if (bench.byScene)
        bench.report(scenes);
    heading = joined({"features", "scene", "pair", "matches"}, Row(names.begin(), names.end()));
    Table worst(name + "-worst", name + ": where " + names[0] + " loses most, by " + lossName,
                joined(heading, {"picture"}));
    for (const auto& entry : worstRows)
        worst.add(entry.second());
    if (!worstRows.empty())
        bench.report(worst);
}

std::vector<double> trueErrors(const Scene& truth, const Scene& matches)
{
    std::vector<double> errors(matches.count(), HUGE_VAL);
    const Matx33d F = truth.R.empty() ? Matx33d() : trueFundamental(truth);
    for (int i = 0; i < matches.count(); ++i)
        if (!truth.H.empty())
            errors[i] = norm(project(truth.H, matches.points1[i]) - Point2d(matches.points2[i]));
        else if (!truth.R.empty())
            errors[i] = sampsonError(F, matches.points1[i], matches.points2[i]);
    return errors;
}

Row scoreError(const Case& input, bool found, double error, double aucLimit)
{
    const Cell auc = percent(found ? std::max(0., 1 - error / aucLimit) : 0);
    return {auc, onlyIf(isSetAside(input.family), auc), total(found && error > BLUNDER * aucLimit),
            total(!found)};
}

Mat drawInliers(const Case& input, const Result& result)
{
    const size_t mostLines = 150;
    const std::vector<double> errors = trueErrors(input, result.inliers);
    const Size size1 = input.size1, size2 = input.size2;
    Mat picture =
        Mat::zeros(std::max(size1.height, size2.height), size1.width + size2.width, CV_8U);
    readGrey(input.path1).copyTo(picture(Rect(Point(), size1)));
    readGrey(input.path2).copyTo(picture(Rect(Point(size1.width, 0), size2)));
    cvtColor(picture, picture, COLOR_GRAY2BGR);
    const int stroke = 1 + picture.cols / 2000;
    for (size_t i = 0; i < errors.size(); ++i)
    {
        const Scalar color(0, errors[i] > WRONG_PIXELS ? 0 : 255,
                           errors[i] > RIGHT_PIXELS ? 255 : 0);
        const Point from = result.inliers.points1[i];
        const Point to = Point(result.inliers.points2[i]) + Point(size1.width, 0);
        if (i % (1 + errors.size() / mostLines) == 0)
            line(picture, from, to, color, stroke, LINE_AA);
        for (const Point& end : {from, to})
            circle(picture, end, 2 * stroke, color, FILLED, LINE_AA);
    }
    return picture;
}

} // namespace svmcv_test
