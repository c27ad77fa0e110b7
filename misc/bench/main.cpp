// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"
#include "corpus.hpp"
#include "photo_methods.hpp"
#include "photos.hpp"

#include "opencv2/core/utils/filesystem.hpp"

#include <iostream>
#include <map>
#include <stdexcept>

namespace svmcv_test {
namespace {

const char* const OPTIONS =
    "{help h    |    | Print this help}"
    "{@folder   |    | Photographs with pose/ and planes/, or a corpus of FAMILY/PAIR.KIND.csv}"
    "{sections  |    | Those to run, or all; by default accuracy, or all on photographs}"
    "{methods   |    | Those to compare. This and other lists have commas between their names}"
    "{repeats   |    | Each time is the best of so many runs: 3, or 1 on photographs}"
    "{worst     | 0  | List so many of the first method's worst cases}"
    "{csv       |    | Also write each table to this folder}"
    "{export    |    | Write the sample images' matches to this new folder, as a corpus}"
    "{detectors |    | On photographs: some of sift, orb and aliked}"
    "{scenes    |    | On photographs: some scenes, or aside or tuning}"
    "{rows      |    | On photographs: scenes, for a row per scene too}"
    "{pictures  |    | On photographs: draw the worst pairs and the panoramas into this folder}";

struct Section
{
    std::string summary;
    void (*run)(Bench&);
    bool onPhotos;
};

std::map<std::string, Section>& sections()
{
    static std::map<std::string, Section> all;
    return all;
}

void printSections(bool onPhotos)
{
    for (const auto& entry : sections())
        if (entry.second.onPhotos == onPhotos)
            std::cout << format("  %-12s%s\n", entry.first.c_str(), entry.second.summary.c_str());
}

void printHelp(const CommandLineParser& parser)
{
    parser.printMessage();
    std::cout << "\nSections on a corpus, or without a folder on the sample images:\n";
    printSections(false);
    std::cout << "Their methods:";
    for (const Contestant& contestant : allContestants())
        std::cout << ' ' << contestant.name;
    std::cout << "\n\nSections on photographs:\n";
    printSections(true);
    std::cout
        << "  collection  COLMAP's reconstruction; through scripts/bench only\nTheir methods:\n"
        << describePhotoMethods();
}

std::vector<Section> chosenSections(std::string names, bool onPhotos)
{
    if (names.empty())
        names = onPhotos ? "all" : "accuracy";
    std::vector<Section> chosen;
    if (names == "all")
    {
        for (const auto& entry : sections())
            if (entry.second.onPhotos == onPhotos)
                chosen.push_back(entry.second);
        return chosen;
    }
    for (const std::string& name : splitAt(',', names))
    {
        if (sections().count(name) == 0)
            throw std::runtime_error("no section '" + name + "'; --help lists them");
        if (sections().at(name).onPhotos != onPhotos)
            throw std::runtime_error("the section '" + name +
                                     (onPhotos ? "' takes no" : "' needs a") +
                                     " folder of photographs");
        chosen.push_back(sections().at(name));
    }
    return chosen;
}

bool hasScene(const std::string& folder, const std::string& scene)
{
    const Names parts = {"/pose/", "/planes/", "/parallax/", "/panoramas/"};
    return std::any_of(parts.begin(), parts.end(), [&](const std::string& part) {
        return utils::fs::isDirectory(folder + part + scene);
    });
}

PhotoOptions photoOptions(const CommandLineParser& parser, const Names& methods)
{
    PhotoOptions options;
    options.folder = parser.get<std::string>("@folder");
    options.methods = methods;
    options.detectors = splitAt(',', parser.get<std::string>("detectors"));
    options.scenes = splitAt(',', parser.get<std::string>("scenes"));
    options.byScene = parser.has("rows");
    options.picturesFolder = parser.get<std::string>("pictures");
    if (options.byScene && parser.get<std::string>("rows") != "scenes")
        throw std::runtime_error("expected --rows=scenes");
    if (options.detectorsAmong({"sift", "orb", "aliked"}).size() < options.detectors.size())
        throw std::runtime_error("expected --detectors from sift, orb and aliked, each once");
    for (const std::string& scene : options.scenes)
        if (scene != "aside" && scene != "tuning" && !hasScene(options.folder, scene))
            throw std::runtime_error("no scene '" + scene + "' in '" + options.folder + "'");
    if (!options.picturesFolder.empty())
        utils::fs::createDirectories(options.picturesFolder);
    return options;
}

Bench configuredBench(const CommandLineParser& parser)
{
    const std::string folder = parser.get<std::string>("@folder");
    const bool onPhotos = isPhotoFolder(folder);
    const std::string names = parser.get<std::string>("methods");
    const Names methods = names == "all" ? Names() : splitAt(',', names);
    Bench bench;
    bench.csvFolder = parser.get<std::string>("csv");
    bench.repeats = parser.has("repeats") ? parser.get<int>("repeats") : onPhotos ? 1 : 3;
    bench.worstCases = parser.get<int>("worst");
    if (!parser.check() || bench.repeats < 1 || bench.worstCases < 0)
        throw std::runtime_error("expected --repeats=N from 1, and --worst=N from 0");
    if (onPhotos)
    {
        bench.photos = photoOptions(parser, methods);
        return bench;
    }
    bench.corpusFolder = folder;
    for (const std::string& name : methods)
        bench.contestants.push_back(contestantNamed(name));
    if (methods.empty())
        bench.contestants = allContestants();
    return bench;
}

//! cv::CommandLineParser ignores an unknown option, and reads one without a value as "true".
void checkOptions(const std::vector<std::string>& arguments)
{
    for (const std::string& argument : arguments)
    {
        if (argument.compare(0, 1, "-") != 0)
            continue;
        const size_t equals = argument.find('=');
        if (equals == std::string::npos || equals < 2 ||
            std::string(OPTIONS).find("{" + argument.substr(2, equals - 2) + " ") ==
                std::string::npos)
            throw std::runtime_error("'" + argument + "' is no --OPTION=VALUE that --help lists");
    }
}

void run(const CommandLineParser& parser)
{
    if (parser.has("export"))
    {
        writeCorpus(parser.get<std::string>("export"), photoJobs());
        writeCorpus(parser.get<std::string>("export"), photoScenes());
        return;
    }
    Bench bench = configuredBench(parser);
    const std::vector<Section> chosen =
        chosenSections(parser.get<std::string>("sections"), !bench.photos.folder.empty());
    std::cout << format("OpenCV %s, one thread, each time the best of %d.\n", CV_VERSION,
                        bench.repeats);
    setNumThreads(1);
    for (const Section& section : chosen)
        section.run(bench);
}

} // namespace

bool addSection(const std::string& name, const std::string& summary, void (*run)(Bench&))
{
    sections()[name] = {summary, run, false};
    return true;
}

bool addPhotoSection(const std::string& name, const std::string& summary, void (*run)(Bench&))
{
    sections()[name] = {summary, run, true};
    return true;
}

} // namespace svmcv_test

int main(int argc, char** argv)
{
    try
    {
        const cv::CommandLineParser parser(argc, argv, svmcv_test::OPTIONS);
        if (parser.has("help"))
        {
            svmcv_test::printHelp(parser);
            return 0;
        }
        svmcv_test::checkOptions({argv + 1, argv + argc});
        svmcv_test::run(parser);
        return 0;
    }
    catch (const std::exception& error)
    {
        std::cerr << "svmcv_bench: " << error.what() << '\n';
        return 1;
    }
}
