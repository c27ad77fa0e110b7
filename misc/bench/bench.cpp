// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/generated.hpp"

#include "opencv2/core/utils/filesystem.hpp"
#include "opencv2/imgcodecs.hpp"

#include <ctime>
#include <iostream>
#include <sstream>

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
    "{scenes    |    | On photographs: some scenes, or aside (those set aside) or tuning (the "
    "rest)}"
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

void require(bool condition, const std::string& message)
{
    if (!condition)
        throw std::runtime_error(message);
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

//! Whether a file or folder of that name lies anywhere in the folder.
bool holds(const std::string& folder, const std::string& pattern)
{
    Names paths;
    if (!folder.empty() && utils::fs::isDirectory(folder))
        utils::fs::glob(folder, pattern, paths, true, true);
    return !paths.empty();
}

Names chosenSections(const std::string& list, SectionInput input)
{
    Names names = splitAt(',', list.empty() && input == MATCHES ? "accuracy" : list);
    if (names.empty() || list == "all")
    {
        names.clear();
        for (const auto& entry : sections())
            if (entry.second.input == input)
                names.push_back(entry.first);
    }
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
        require(scene == "aside" || scene == "tuning" || holds(bench.folder, scene),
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
        holds(parser.get<std::string>("@folder"), "*.jpg") ? PHOTOGRAPHS : MATCHES;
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

//! What stands in for a corpus: the sample images, and standard scenes from easy to hard.
Scenes defaultCorpus()
{
    std::cerr << "Matching the sample images.\n";
    setNumThreads(getNumberOfCPUs());
    Scenes scenes = sampleScenes();
    setNumThreads(1);
    for (int count : {400, 1000, 4000})
        for (int rightPercent : {90, 70, 50, 30, 10})
        {
            Scene scene = standardScene(count + rightPercent, count, rightPercent / 100.);
            scene.family = "generated";
            scene.name = format("%d-at-%d-percent.given", count, rightPercent);
            scene.keypoints1 = scene.keypoints2 = std::vector<KeyPoint>();
            scenes.push_back(scene);
        }
    std::stable_sort(scenes.begin(), scenes.end(),
                     [](const Scene& a, const Scene& b) { return a.family < b.family; });
    return scenes;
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
    static const Scenes all = withRatioCases(folder.empty() ? defaultCorpus() : readCorpus(folder));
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

std::vector<Result> Bench::run(const Names& names, const Case& input,
                               std::vector<double> thresholds) const
{
    thresholds.resize(names.size());
    std::vector<Result> results(names.size());
    std::vector<std::function<void()>> calls(names.size());
    for (size_t i = 0; i < names.size(); ++i)
    {
        const Call call = prepareMethod(names[i], input, thresholds[i]);
        calls[i] = [&results, i, call] { results[i] = call(); };
    }
    const std::vector<double> times = bestTimes(calls);
    for (size_t i = 0; i < names.size(); ++i)
    {
        results[i] = completed(results[i], input);
        results[i].method = names[i];
        results[i].ms = times[i];
    }
    return results;
}

void Bench::report(const Table& table) const
{
    table.printMarkdown(std::cout);
    std::ostringstream csv;
    table.printCsv(csv);
    if (!csvFolder.empty())
        writeFile(csvFolder + "/" + table.name + ".csv", csv.str());
}

std::string Bench::writePicture(const std::string& name, const Mat& picture) const
{
    std::string path = picturesFolder + "/" + name + ".png";
    std::vector<uchar> png;
    imencode(".png", picture, png);
    writeFile(path, std::string(png.begin(), png.end()));
    return path;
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
