// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include <ctime>
#include <iostream>

namespace svmcv_test {
namespace {

const std::string OPTIONS =
    "{help h    |    | Print this help}"
    "{@folder   |    | Photographs with pose/ and planes/, or a corpus of FAMILY/PAIR.KIND.csv}"
    "{sections  |    | Those to run, or all; by default accuracy, or all on photographs}"
    "{methods   |    | Those to compare. This and other lists have commas between their names}"
    "{repeats   |    | Each time is the best of so many runs: 3, or 1 on photographs}"
    "{worst     | 0  | List so many of the first method's worst cases}"
    "{csv       |    | Also write each table to this folder}"
    "{detectors |    | On photographs: some of sift, orb and aliked}"
    "{scenes    |    | On photographs: some scenes, aside (those set aside) or tuning (the rest)}"
    "{orders    | 1  | On photographs: run each pair in so many orders of its rows}"
    "{rows      |    | On photographs: scenes, for a row per scene too}"
    "{pictures  |    | On photographs: draw the worst pairs and the panoramas into this folder}";

struct Section
{
    std::string summary;
    std::vector<void (*)(const Bench&)> parts;
    SectionInput input;
};

std::map<std::string, Section>& sections()
{
    static std::map<std::string, Section> all;
    return all;
}

void printHelp(const CommandLineParser& parser)
{
    parser.printMessage();
    for (const SectionInput input : {MATCHES, PHOTOGRAPHS})
    {
        std::cout << (input == PHOTOGRAPHS
                          ? "\nSections on photographs:\n"
                          : "\nSections on a corpus, or without a folder on the sample images:\n");
        for (const auto& entry : sections())
            if (entry.second.input == input)
                std::cout << format("  %-17s", entry.first.c_str()) << entry.second.summary << '\n';
    }
    std::cout << "  collection       COLMAP's reconstruction; through scripts/bench only\n"
              << "\nMethods:\n"
              << describeMethods();
}

Names chosenSections(const std::string& list, SectionInput input)
{
    Names names;
    for (const auto& entry : sections())
        if (entry.second.input == input)
            names.push_back(entry.first);
    if (list != "all" && (!list.empty() || input == MATCHES))
        names = splitAt(',', list.empty() ? "accuracy" : list);
    for (const std::string& name : names)
    {
        require(sections().count(name) != 0, "no section '" + name + "'; --help lists them");
        require(sections().at(name).input == input,
                "the section '" + name + (input == PHOTOGRAPHS ? "' takes no" : "' needs a") +
                    " folder of photographs");
    }
    return names;
}

Bench configuredBench(const CommandLineParser& parser, SectionInput input)
{
    const auto option = [&](const char* name) { return parser.get<std::string>(name); };
    Bench bench;
    bench.folder = option("@folder");
    bench.csvFolder = option("csv");
    bench.picturesFolder = option("pictures");
    bench.methods = splitAt(',', option("methods") == "all" ? "" : option("methods"));
    bench.detectors = splitAt(',', option("detectors"));
    bench.scenes = splitAt(',', option("scenes"));
    bench.byScene = parser.has("rows");
    bench.repeats = parser.has("repeats") ? parser.get<int>("repeats") : input == MATCHES ? 3 : 1;
    bench.worstCases = parser.get<int>("worst");
    bench.orders = parser.get<int>("orders");

    require(parser.check() && bench.repeats >= 1 && bench.orders >= 1 && bench.worstCases >= 0,
            "expected --repeats=N and --orders=N from 1, and --worst=N from 0");
    require(!bench.byScene || option("rows") == "scenes", "expected --rows=scenes");
    for (const std::string& name : bench.detectors)
        require(name == "sift" || name == "orb" || name == "aliked",
                "expected --detectors from sift, orb and aliked");
    for (const std::string& scene : bench.scenes)
        require(scene == "aside" || scene == "tuning" || !findIn(bench.folder, scene).empty(),
                "no scene '" + scene + "' in '" + bench.folder + "'");
    // Matching the sample images takes a minute, so a wrong name is refused before that.
    for (const std::string& name : input == MATCHES ? bench.methods : Names())
        prepareMethod(name, Case());
    return bench;
}

void runProgram(int argc, char** argv)
{
    const CommandLineParser parser(argc, argv, OPTIONS);
    if (parser.has("help"))
        return printHelp(parser);
    // cv::CommandLineParser ignores an unknown option, and reads one without a value as "true".
    for (const std::string& argument : Names(argv + 1, argv + argc))
    {
        const size_t equals = argument.find('='), none = std::string::npos;
        require(argument[0] != '-' ||
                    (equals != none && equals >= 2 &&
                     OPTIONS.find("{" + argument.substr(2, equals - 2) + " ") != none),
                "'" + argument + "' is no --OPTION=VALUE that --help lists");
    }
    const SectionInput input =
        findIn(parser.get<std::string>("@folder"), "*.jpg").empty() ? MATCHES : PHOTOGRAPHS;
    const Bench bench = configuredBench(parser, input);
    const Names chosen = chosenSections(parser.get<std::string>("sections"), input);
    std::cout << format("OpenCV %s, one thread, each time the best of %d.\n", CV_VERSION,
                        bench.repeats);
    setNumThreads(1);
    for (const std::string& name : chosen)
        for (const auto part : sections().at(name).parts)
            part(bench);
}

double nowMs(clockid_t clock)
{
    timespec now = {};
    clock_gettime(clock, &now);
    return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

//! Adds a sift-ratio case for each sift-nn one that leaves enough to score.
Scenes withRatioCases(const Scenes& corpus)
{
    Scenes scenes;
    for (const Scene& scene : corpus)
    {
        scenes.push_back(scene);
        if (scene.name.substr(scene.name.rfind('.') + 1) != "sift-nn")
            continue;
        const Scene tested = ratioTested(scene);
        if (tested.countRight() >= MIN_RIGHT || !isScoredByF1(scene))
            scenes.push_back(tested);
    }
    return scenes;
}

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
    keepRows(rows, features.keypoints1, features.descriptors1);
    input.nearest = pick(input.nearest, rows);
    for (size_t i = 0; i < input.nearest.size(); ++i)
        input.nearest[i].queryIdx = static_cast<int>(i);
    return input;
}

//! The two images with the inliers: green if they are right, red if wrong, and else yellow.
Mat drawInliers(const Case& input, const Result& result)
{
    const size_t mostLines = 150;
    const std::vector<double> errors = trueErrors(input, result.inliers);
    Mat picture;
    drawMatches(readGrey(input.path1), {}, readGrey(input.path2), {}, std::vector<DMatch>(),
                picture);
    const int stroke = 1 + picture.cols / 2000;
    for (size_t i = 0; i < errors.size(); ++i)
    {
        const Scalar color(0, errors[i] > WRONG_PIXELS ? 0 : 255,
                           errors[i] > RIGHT_PIXELS ? 255 : 0);
        const Point from = result.inliers.points1[i];
        const Point to = Point(result.inliers.points2[i]) + Point(input.size1.width, 0);
        if (i % (1 + errors.size() / mostLines) == 0)
            line(picture, from, to, color, stroke, LINE_AA);
        for (const Point& end : {from, to})
            circle(picture, end, 2 * stroke, color, FILLED, LINE_AA);
    }
    return picture;
}

} // namespace

bool Bench::includes(const std::string& detector, const std::string& scene) const
{
    const auto admits = [](const Names& names, const std::string& name) {
        return names.empty() || std::count(names.begin(), names.end(), name) != 0;
    };
    return admits(detectors, detector) &&
           (admits(scenes, scene) || admits(scenes, isSetAside(scene) ? "aside" : "tuning"));
}

const Scenes& Bench::cases() const
{
    static const Scenes all = withRatioCases(folder.empty() ? sampleScenes() : readCorpus(folder));
    return all;
}

std::vector<double> Bench::bestTimes(const std::vector<std::function<void()>>& calls,
                                     int threads) const
{
    const clockid_t clock = threads == 0 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
    std::vector<double> best(calls.size(), HUGE_VAL);
    if (threads > 1)
        setNumThreads(threads);
    for (int round = 0; round < repeats; ++round)
        for (size_t i = 0; i < calls.size(); ++i)
        {
            const double start = nowMs(clock);
            calls[i]();
            best[i] = std::min(best[i], nowMs(clock) - start);
        }
    if (threads > 1)
        setNumThreads(1);
    return best;
}

void Bench::report(const Table& table) const
{
    table.printMarkdown(std::cout);
    if (!csvFolder.empty())
        writeFile(csvFolder + "/" + table.name + ".csv", table.csv());
}

std::string Bench::writePicture(const std::string& name, const Mat& picture) const
{
    std::string path = picturesFolder + "/" + name + ".png";
    utils::fs::createDirectories(picturesFolder);
    require(imwrite(path, picture), "cannot write '" + path + "'");
    return path;
}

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
                           : joined(row, {bench.writePicture(file, (draw ? draw : drawInliers)(
                                                                       input, results[0]))});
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

bool addSection(const std::string& name, const std::string& summary,
                const std::vector<void (*)(const Bench&)>& parts, SectionInput input)
{
    sections()[name] = {summary, parts, input};
    return true;
}

} // namespace svmcv_test

int main(int argc, char** argv)
try
{
    svmcv_test::runProgram(argc, argv);
    return 0;
}
catch (const std::exception& error)
{
    std::cerr << "svmcv_bench: " << error.what() << '\n';
    return 1;
}
