// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "photo_tables.hpp"

#include "opencv2/imgcodecs.hpp"
#include "opencv2/imgproc.hpp"

#include <iostream>
#include <numeric>
#include <set>
#include <stdexcept>

namespace svmcv_test {
namespace {

using Measurements = std::vector<Measurement>;

//! An empty name selects all.
Selection select(const Measurements& measurements, const std::string& detector,
                 const std::string& scene)
{
    Selection selection;
    for (const Measurement& one : measurements)
        if ((detector.empty() || one.detector == detector) &&
            (scene.empty() || one.pair.scene == scene))
            selection.all.push_back(&one);
    return selection;
}

//! The methods take turns on each case, so that noise hits all alike.
Measurements measure(const Bench& bench, const Contest& contest)
{
    Measurements measurements;
    for (const std::string& detector : contest.detectors)
        for (const ImagePair& pair : contest.pairs)
        {
            if (!bench.photos.includesScene(pair.scene))
                continue;
            const PhotoCase input = {pair, detector, loadMatches(pair, detector)};
            if (contest.takes && !contest.takes(input))
                continue;
            for (const std::string& method : contest.methods)
            {
                const Answer answer = runPhotoMethod(bench, method, input);
                Figures figures = contest.score(input, answer);
                figures["ms"] = answer.ms;
                figures["kept"] = static_cast<double>(answer.kept.points1.size());
                measurements.push_back({pair, detector, method, answer.kept, figures});
            }
        }
    return measurements;
}

std::string cellOf(double value, int decimals)
{
    if (std::isnan(value))
        return "";
    return decimals < 0 ? figure(value) : format("%.*f", decimals, value);
}

void addRows(Table& table, const Contest& contest, const Cells& names, const Selection& cases)
{
    if (cases.all.empty())
        return;
    for (const std::string& method : contest.methods)
    {
        const Selection selection = cases.ofMethod(method);
        Cells row = names;
        row.push_back(method);
        row.push_back(std::to_string(selection.own.size()));
        for (const Column& column : contest.columns)
            row.push_back(cellOf(column.cell(selection), column.decimals));
        table.rows.push_back(row);
    }
}

Cells headingOf(const Contest& contest, Cells names)
{
    names.insert(names.end(), {"method", "pairs"});
    for (const Column& column : contest.columns)
        names.push_back(column.title);
    return names;
}

Table summaryTable(const Contest& contest, const Measurements& measurements)
{
    Table table{contest.name, contest.title, {headingOf(contest, {"features"})}};
    for (const std::string& detector : contest.detectors)
        addRows(table, contest, {detector}, select(measurements, detector, ""));
    if (contest.poolsDetectors && contest.detectors.size() > 1)
        addRows(table, contest, {"all"}, select(measurements, "", ""));
    return table;
}

Table sceneTable(const Contest& contest, const Measurements& measurements)
{
    std::set<std::string> scenes;
    for (const ImagePair& pair : contest.pairs)
        scenes.insert(pair.scene);
    Table table{contest.name + "-scenes",
                contest.name + ", by scene",
                {headingOf(contest, {"features", "scene"})}};
    for (const std::string& detector : contest.detectors)
        for (const std::string& scene : scenes)
            addRows(table, contest, {detector, scene}, select(measurements, detector, scene));
    return table;
}

//! The cases on which the first method loses most to the best, and then its worst.
Table worstTable(const Bench& bench, const Contest& contest, const Measurements& measurements)
{
    const size_t methods = contest.methods.size();
    const auto lossOf = [&](size_t i) { return measurements[i].figures.at(contest.loss); };
    std::multimap<std::pair<double, double>, size_t> ranked;
    for (size_t first = 0; first < measurements.size(); first += methods)
    {
        const double own = std::min(lossOf(first), contest.lossCap);
        double best = own;
        for (size_t i = first; i < first + methods; ++i)
            best = std::min(best, lossOf(i));
        ranked.insert({{best - own, -lossOf(first)}, first});
    }

    Table table{contest.name + "-worst",
                contest.name + ": where " + contest.methods[0] + " loses most, by " + contest.loss,
                {{"features", "scene", "pair", "matches"}}};
    table.rows[0].insert(table.rows[0].end(), contest.methods.begin(), contest.methods.end());
    table.rows[0].push_back("picture");
    for (const auto& entry : ranked)
    {
        if (static_cast<int>(table.rows.size()) > bench.worstCases)
            break;
        const Measurement& one = measurements[entry.second];
        Cells row = {one.detector, one.pair.scene, one.pair.name, figure(one.figures.at("kept"))};
        for (size_t i = 0; i < methods; ++i)
            row.push_back(figure(lossOf(entry.second + i)));
        const std::string name = contest.name + "-" + row[0] + "-" + row[1] + "-" + row[2];
        row.push_back(bench.photos.picturesFolder.empty()
                          ? ""
                          : writePicture(bench, name, contest.draw(one)));
        table.rows.push_back(row);
    }
    return table;
}

} // namespace

Selection Selection::ofMethod(const std::string& method) const
{
    Selection selection = {{}, all};
    for (const Measurement* one : all)
        if (one->method == method)
            selection.own.push_back(one);
    return selection;
}

Selection Selection::setAside() const
{
    Selection selection = {{}, all};
    for (const Measurement* one : own)
        if (isSetAside(one->pair.scene))
            selection.own.push_back(one);
    return selection;
}

std::vector<double> Selection::values(const std::string& figure) const
{
    std::vector<double> result;
    result.reserve(own.size());
    for (const Measurement* one : own)
        result.push_back(one->figures.at(figure));
    return result;
}

double Selection::sum(const std::string& figure) const
{
    const std::vector<double> terms = values(figure);
    return std::accumulate(terms.begin(), terms.end(), 0.);
}

double Selection::mean(const std::string& figure) const
{
    return own.empty() ? NAN : sum(figure) / static_cast<double>(own.size());
}

Column meanColumn(const std::string& figure, int decimals)
{
    return {figure, decimals, [=](const Selection& row) { return row.mean(figure); }};
}

Column sumColumn(const std::string& figure)
{
    return {figure, 0, [=](const Selection& row) { return row.sum(figure); }};
}

std::vector<Column> aucColumns(double limit)
{
    const auto auc = [=](const Selection& row) {
        return row.own.empty() ? NAN : areaUnderCurve(row.values("error"), limit);
    };
    return {{"AUC", 1, auc},
            {"set aside", 1, [=](const Selection& row) { return auc(row.setAside()); }}};
}

Column timeShareColumn(const std::string& title, const Names& methods)
{
    return {title, 3, [=](const Selection& row) {
                double fastest = NAN;
                for (const std::string& method : methods)
                    fastest = std::fmin(fastest, row.ofMethod(method).mean("ms"));
                return row.mean("ms") / fastest;
            }};
}

void holdContest(const Bench& bench, Contest contest)
{
    const PhotoOptions& options = bench.photos;
    if (!options.methods.empty())
        contest.methods = options.methods;
    contest.detectors = options.detectorsAmong(contest.detectors);

    const Measurements measurements = measure(bench, contest);
    if (measurements.empty())
    {
        std::cout << "\n" << contest.name << " has no pair of those scenes and detectors.\n";
        return;
    }
    bench.report(summaryTable(contest, measurements));
    if (options.byScene)
        bench.report(sceneTable(contest, measurements));
    if (bench.worstCases > 0 && !contest.loss.empty())
        bench.report(worstTable(bench, contest, measurements));
}

Mat drawKeptMatches(const Measurement& measurement, const std::vector<double>& errors)
{
    const size_t mostLines = 150;
    const Mat image1 = readGrey(measurement.pair.path1), image2 = readGrey(measurement.pair.path2);
    Mat picture = Mat::zeros(std::max(image1.rows, image2.rows), image1.cols + image2.cols, CV_8U);
    image1.copyTo(picture(Rect(Point(), image1.size())));
    image2.copyTo(picture(Rect(Point(image1.cols, 0), image2.size())));
    cvtColor(picture, picture, COLOR_GRAY2BGR);
    const int stroke = 1 + picture.cols / 2000;
    for (size_t i = 0; i < errors.size(); ++i)
    {
        const Scalar color(0, errors[i] > WRONG_PIXELS ? 0 : 255,
                           errors[i] > RIGHT_PIXELS ? 255 : 0);
        const Point from = measurement.kept.points1[i];
        const Point to = Point(measurement.kept.points2[i]) + Point(image1.cols, 0);
        if (i % (1 + errors.size() / mostLines) == 0)
            line(picture, from, to, color, stroke, LINE_AA);
        for (const Point& end : {from, to})
            circle(picture, end, 2 * stroke, color, FILLED, LINE_AA);
    }
    return picture;
}

std::string writePicture(const Bench& bench, const std::string& name, const Mat& picture)
{
    if (bench.photos.picturesFolder.empty())
        return "";
    std::string path = bench.photos.picturesFolder + "/" + name + ".png";
    if (!imwrite(path, picture))
        throw std::runtime_error("cannot write '" + path + "'");
    return path;
}

} // namespace svmcv_test
